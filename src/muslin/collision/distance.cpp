#include "muslin/collision/distance.hpp"

#include <algorithm>

namespace muslin {
namespace {

// Where on the segment from 0 to `along` the point nearest to `point` lies, from 0 to 1.
double nearest_fraction(const Vec3& point, const Vec3& along) {
  const double length_squared = along.squaredNorm();
  return length_squared > 0 ? std::clamp(point.dot(along) / length_squared, 0.0, 1.0) : 0;
}

Closest closest_vertex_face(const Corners& x) {
  const auto [u, v, across] = pair_axes(PairKind::vertex_face, x);
  const Vec3 normal = u.cross(v);
  const double normal_squared = normal.squaredNorm();
  const Vec3 turned = normal.cross(across);
  const double s = turned.dot(v);
  const double t = -turned.dot(u);
  // Below this sine the face's plane is lost in rounding, and its edges are as near as its inside.
  const bool has_plane = normal_squared > 1e-20 * u.squaredNorm() * v.squaredNorm();
  if (has_plane && s >= 0 && t >= 0 && s + t <= normal_squared) {
    const double inverse = 1 / normal_squared;
    return {{1, (s + t) * inverse - 1, -s * inverse, -t * inverse}, normal * (across.dot(normal) * inverse)};
  }

  Closest best{};
  for (int from = 1; from <= 3; ++from) {
    const int to = from % 3 + 1;
    const Vec3 along = x[to] - x[from];
    const Vec3 point = x[0] - x[from];
    const double fraction = nearest_fraction(point, along);
    const Vec3 offset = point - fraction * along;
    if (from == 1 || offset.squaredNorm() < best.offset.squaredNorm()) {
      best = {{1, 0, 0, 0}, offset};
      best.weights[from] = fraction - 1;
      best.weights[to] = -fraction;
    }
  }
  return best;
}

Closest closest_edge_edge(const Corners& x) {
  const auto [u, v, across] = pair_axes(PairKind::edge_edge, x);
  // Cross products keep the lines' nearest point accurate when they are almost parallel.
  const Vec3 normal = u.cross(v);
  const double normal_squared = normal.squaredNorm();
  double s = normal_squared > 0 ? std::clamp(v.cross(across).dot(normal) / normal_squared, 0.0, 1.0) : 0;
  const double t = nearest_fraction(across + s * u, v);
  s = nearest_fraction(t * v - across, u);
  return {{1 - s, s, t - 1, -t}, across + s * u - t * v};
}

}  // namespace

Closest closest_points(PairKind kind, const Corners& corners) {
  return kind == PairKind::vertex_face ? closest_vertex_face(corners) : closest_edge_edge(corners);
}

}  // namespace muslin
