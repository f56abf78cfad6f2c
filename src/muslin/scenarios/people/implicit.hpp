#pragma once

#include <functional>

#include "muslin/mesh/mesh.hpp"

namespace muslin {

// Roughly the distance to a surface, negative inside it.
using Field = std::function<double(const Vec3&)>;

// The lesser of the two, rounded off where they are within `blend` of each other.
inline double smooth_min(double a, double b, double blend) {
  const double nearness = std::max(0.0, 1 - std::abs(a - b) / blend);
  return std::min(a, b) - nearness * nearness * blend / 4;
}

// A capsule whose radius changes along it.
struct Limb {
  double distance(const Vec3& point) const {
    const double along = std::clamp((point - from).dot(to - from) / (to - from).squaredNorm(), 0.0, 1.0);
    return (point - from - along * (to - from)).norm() - std::lerp(from_radius, to_radius, along);
  }

  Vec3 from, to;
  double from_radius, to_radius;
};

// The field's surface within the box, facing outward, in even triangles whose sides are about `cell` long. Where `cut`
// is positive it is left out, and of what remains only the largest piece is kept.
Mesh surface_of(const Field& field, const Eigen::AlignedBox3d& box, double cell, const Field& cut = {});

}  // namespace muslin
