#pragma once

#include "muslin/collision/pair.hpp"

namespace muslin {

// The nearest points of two primitives. Degenerate faces and edges are allowed.
struct Closest {
  // offset = sum of weights[i] * corners[i]. The first primitive's weights sum to 1, the second's to -1, and the
  // distance's gradient at corner i is weights[i] * offset / distance.
  std::array<double, 4> weights;
  Vec3 offset;  // from the second primitive to the first

  double distance() const { return offset.norm(); }
};

Closest closest_points(PairKind kind, const Corners& corners);

inline Closest closest_points(const Pair& pair, std::span<const Vec3> x) {
  return closest_points(pair.kind, corners_of(pair.vertices, x));
}

// Two directions that span the plane in which the pair would touch, and a step from one primitive to the other.
// The four corners are coplanar when (u x v) . across is zero.
struct PairAxes {
  Vec3 u, v, across;
};

inline PairAxes pair_axes(PairKind kind, const Corners& x) {
  if (kind == PairKind::vertex_face) return {x[2] - x[1], x[3] - x[1], x[0] - x[1]};
  return {x[1] - x[0], x[3] - x[2], x[0] - x[2]};
}

}  // namespace muslin
