#include "muslin/preview/shadow_map.hpp"

#include "muslin/preview/raster.hpp"

namespace muslin {
namespace {

// A point is lifted off its surface by a little more than the filter reaches, so that it never shadows itself.
constexpr double kLift = 2.5;       // pixels
constexpr double kDepthBias = 1.0;  // pixels

// A box three pixels wide, centred this far past the second of four.
Eigen::Array4f filter_weights(double fraction) {
  return Eigen::Array4d(1 - fraction, 1, 1, fraction).cast<float>() / 3;
}

}  // namespace

ShadowMap::ShadowMap(const View& from_light, const Mesh& scene)
    : view_(from_light), depth_(Raster(from_light, scene.vertices, scene.triangles).depth) {}

double ShadowMap::light_at(const Vec3& point, const Vec3& normal) const {
  const Vec3 p = view_.to_pixels * (point + kLift * view_.pixel_size * normal) - Vec3(1.5, 1.5, kDepthBias);
  const bool in_view = p.x() >= 0 && p.y() >= 0 && p.x() < view_.width - 3 && p.y() < view_.height - 3;
  if (!in_view) return 1;
  const auto x = static_cast<int>(p.x());
  const auto y = static_cast<int>(p.y());
  const Eigen::Array4f down = filter_weights(p.y() - y);
  Eigen::Array4f lit = Eigen::Array4f::Zero();
  for (int row = 0; row < 4; ++row) {
    const Eigen::Array4f clearance = Eigen::Array4f(&depth_[(y + row) * view_.width + x]) - static_cast<float>(p.z());
    lit += down[row] * clearance.max(0).min(1);
  }
  return (lit * filter_weights(p.x() - x)).sum();
}

}  // namespace muslin
