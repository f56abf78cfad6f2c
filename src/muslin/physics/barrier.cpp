#include "muslin/physics/barrier.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace muslin {
namespace {

// The barrier of unit stiffness, and its first two derivatives.
struct Profile {
  double value = 0, slope = 0, curvature = 0;
};

Profile profile(double distance, double reach, double skin) {
  if (distance >= reach) return {};
  const double gap = distance - skin;
  if (!(gap > 0)) return {std::numeric_limits<double>::infinity()};
  const double depth = reach - distance;
  const double log = std::log(gap / (reach - skin));
  const double ratio = depth / gap;
  return {-depth * depth * log, depth * (2 * log - ratio), ratio * (ratio + 4) - 2 * log};
}

// How far the edges are from parallel: 0 to 1, and 1 for a vertex and a face.
double crossness(const Barrier& barrier, const Corners& x) {
  if (barrier.kind == PairKind::vertex_face) return 1;
  const PairAxes axes = pair_axes(barrier.kind, x);
  return std::min(1.0, axes.u.cross(axes.v).squaredNorm() / barrier.fades_within);
}

double fade(double crossness) { return crossness * (2 - crossness); }

}  // namespace

double contact_reach(const Pair& pair, const Surfaces& surfaces, double distance) {
  if (!surfaces.is_cloth(pair.vertices[0]) || !surfaces.is_cloth(pair.vertices[3])) return distance;
  // A rest shape may touch itself where the start does not; such pairs still need a barrier.
  return std::clamp(0.5 * closest_points(pair, surfaces.rest).distance(), 0.05 * distance, distance);
}

double unit_barrier_force(double distance, double reach) { return -profile(distance, reach, 0).slope; }

Barrier::Barrier(const Pair& pair, std::span<const Vec3> rest, double stiffness, double reach, double skin)
    : Pair(pair), stiffness(stiffness), reach(reach), skin(skin) {
  const PairAxes axes = pair_axes(kind, corners_of(vertices, rest));
  fades_within = std::max(1e-3 * axes.u.squaredNorm() * axes.v.squaredNorm(), std::numeric_limits<double>::min());
}

double Barrier::value(std::span<const Vec3> x) const {
  const Corners corners = corners_of(vertices, x);
  const double unit = profile(closest_points(kind, corners).distance(), reach, skin).value;
  return unit == 0 || std::isinf(unit) ? unit : stiffness * unit * fade(crossness(*this, corners));
}

double Barrier::force(std::span<const Vec3> x, const Closest& closest) const {
  return -stiffness * profile(closest.distance(), reach, skin).slope * fade(crossness(*this, corners_of(vertices, x)));
}

double Barrier::balanced_force(std::span<const Vec3> earlier, std::span<const Vec3> x, const Closest& closest) const {
  if (closest.distance() >= reach) return 0;
  const double before = closest_points(*this, earlier).distance();
  const double opening = closest.distance() - before;
  if (opening <= 0) return force(x, closest);
  const Profile unit = profile(before, reach, skin);
  return -stiffness * (unit.slope + unit.curvature * opening) * fade(crossness(*this, corners_of(vertices, x)));
}

Barrier::Derivatives Barrier::derivatives(std::span<const Vec3> x) const {
  const Corners corners = corners_of(vertices, x);
  const Closest closest = closest_points(kind, corners);
  const Vec3 normal = closest.offset.normalized();
  const Profile unit = profile(closest.distance(), reach, skin);
  const double cross = crossness(*this, corners);
  const double strength = stiffness * fade(cross);

  Derivatives result{{}, closest.weights, strength * unit.curvature * normal * normal.transpose()};
  for (int i = 0; i < 4; ++i) result.gradients[i] = strength * unit.slope * closest.weights[i] * normal;
  if (cross < 1) {
    const PairAxes axes = pair_axes(kind, corners);
    const Vec3 scaled = axes.u.cross(axes.v) * (stiffness * unit.value * 4 * (1 - cross) / fades_within);
    const Vec3 by_u = axes.v.cross(scaled);
    const Vec3 by_v = scaled.cross(axes.u);
    result.gradients[0] -= by_u;
    result.gradients[1] += by_u;
    result.gradients[2] -= by_v;
    result.gradients[3] += by_v;
  }
  return result;
}

}  // namespace muslin
