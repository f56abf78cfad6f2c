#include "muslin/training/learning/losses.hpp"

#include <ATen/TensorOperators.h>
#include <ATen/ops/cat.h>
#include <ATen/ops/from_blob.h>

namespace muslin {
namespace {

// A copy of rows of doubles, of the type and on the device of `like`.
template <class Rows>
at::Tensor rows_like(const at::Tensor& like, const Rows& rows) {
  constexpr int64_t kColumns = sizeof(rows[0]) / sizeof(double);
  void* data = const_cast<void*>(static_cast<const void*>(rows.data()));
  return at::from_blob(data, {std::ssize(rows), kColumns}, at::kDouble).to(like, /*non_blocking=*/false, /*copy=*/true);
}

}  // namespace

Points points_of(const at::Tensor& x) {
  const at::Tensor values = x.detach().to(at::kCPU, at::kDouble).contiguous();
  const auto* first = reinterpret_cast<const Vec3*>(values.const_data_ptr<double>());
  return {first, first + x.size(0)};
}

at::Tensor reconstruction_loss(const at::Tensor& x, const at::Tensor& truth) {
  return (x - truth).square().sum(1).mean();
}

at::Tensor contact_loss(const at::Tensor& x, std::span<const Vec3> collider, const Triangles& collider_triangles,
                        double margin, double deepest) {
  const at::Tensor planes = rows_like(x, contact_planes(points_of(x), collider, collider_triangles));
  const at::Tensor distance = (x * planes.narrow(1, 0, 3)).sum(1) - planes.select(1, 3);
  return (margin - distance).clamp(0, deepest).pow(3).mean();
}

at::Tensor ccd_loss(const at::Tensor& x, std::span<const Vec3> collider, std::span<const Vec3> start,
                    const Surfaces& surfaces, BroadPhase& broad_phase, const CcdSettings& settings) {
  const std::vector<double> weights =
      ccd_weights(surfaces, broad_phase, start, joined(points_of(x), collider), settings);
  return (rows_like(x, weights) * (at::cat({x, rows_like(x, collider)}) - rows_like(x, start)).square()).sum();
}

}  // namespace muslin
