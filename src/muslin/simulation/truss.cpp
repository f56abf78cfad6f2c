#include "muslin/simulation/truss.hpp"

#include <numeric>

namespace muslin {
namespace {

// The scaled stiffness has eigenvalues from about this to 1, over which so many of Chebyshev's steps leave a tenth.
constexpr float kSoftest = Truss::kInertia / 9;
constexpr int kSteps = 28;

}  // namespace

Truss::Truss(const SurfaceGraph& patches) : struts_(patches.edges) {
  const double total = std::reduce(patches.areas.begin(), patches.areas.end());
  for (const double area : patches.areas)
    sizes_.push_back(static_cast<float>(area * static_cast<double>(patches.areas.size()) / total));
}

std::vector<Truss::Cases> Truss::solve(std::span<const Joint> joints) const {
  const size_t count = joints.size();
  std::vector<Eigen::Vector3f> directions;
  std::vector<Eigen::Matrix3f> bracing(count, Eigen::Matrix3f::Zero()), own(count);
  for (const auto& [a, b] : struts_) {
    const Eigen::Vector3f& along = directions.emplace_back((joints[a].place - joints[b].place).normalized());
    for (const int end : {a, b}) bracing[end] += along * along.transpose();
  }
  std::vector<float> scales(count);
  std::vector<Cases> unmet(count), steps(count, Cases::Zero()), moves(count, Cases::Zero());
  for (size_t i = 0; i < count; ++i) {
    own[i] = joints[i].hold + kInertia * sizes_[i] * Eigen::Matrix3f::Identity();
    // A strut's stiffness is no more than twice what it has with its far end held.
    scales[i] = 1 / (2 * bracing[i] + own[i]).norm();
    unmet[i] = sizes_[i] * joints[i].loads;
  }

  // Saad, Iterative Methods for Sparse Linear Systems, algorithm 12.1.
  constexpr float kMiddle = (1 + kSoftest) / 2, kSpread = (1 - kSoftest) / 2;
  float ratio = kSpread / kMiddle, carried = 0, gain = 1 / kMiddle;
  for (int step = 0; step < kSteps; ++step) {
    for (size_t i = 0; i < count; ++i) {
      steps[i] = carried * steps[i] + (gain * scales[i]) * unmet[i];
      moves[i] += steps[i];
      unmet[i].noalias() -= steps[i] * own[i];
    }
    for (size_t s = 0; s < struts_.size(); ++s) {
      const auto [a, b] = struts_[s];
      const Eigen::Vector4f stretches = (steps[a] - steps[b]) * directions[s];
      const Cases pulls = stretches * directions[s].transpose();
      unmet[a] -= pulls;
      unmet[b] += pulls;
    }
    const float next = 1 / (2 * kMiddle / kSpread - ratio);
    std::tie(carried, gain, ratio) = std::tuple(next * ratio, 2 * next / kSpread, next);
  }
  return moves;
}

}  // namespace muslin
