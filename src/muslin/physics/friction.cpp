#include "muslin/physics/friction.hpp"

#include <algorithm>

namespace muslin {

Friction::Friction(const Pair& pair, const Closest& closest, std::span<const Vec3> start, double limit,
                   double smoothing)
    : Contact(pair, closest, 0), start_offset(offset(start)), limit(limit), smoothing(smoothing) {}

Vec3 Friction::slip(std::span<const Vec3> x) const {
  const Vec3 moved = offset(x) - start_offset;
  return moved - normal * normal.dot(moved);
}

double Friction::value(std::span<const Vec3> x) const {
  const double s = slip(x).norm() / smoothing;
  return limit * smoothing * (s < 1 ? s * s * (1 - s / 3) : s - 1.0 / 3);
}

Friction::Derivatives Friction::derivatives(std::span<const Vec3> x) const {
  const Vec3 moved = slip(x);
  const Vec3 direction = moved.normalized();
  const double s = moved.norm() / smoothing;
  const double sideways = limit / smoothing * (s < 1 ? 2 - s : 1 / s);
  const double forward = std::max(limit / smoothing * 2 * (1 - s), caution * sideways);

  Derivatives result{{},
                     weights,
                     sideways * (Mat3::Identity() - normal * normal.transpose()) +
                         (forward - sideways) * direction * direction.transpose()};
  for (int i = 0; i < 4; ++i) result.gradients[i] = weights[i] * sideways * moved;
  return result;
}

}  // namespace muslin
