#include "muslin/collision/ccd.hpp"

#include <algorithm>
#include <limits>

// Two proofs that a span of time is clear take turns, and time advances by the longer.
//
// The coplanarity cubic f(t) = (u x v) . across bounds the distance from below by |f| / |u x v|, and leaps straight
// to the next moment of coplanarity. It proves nothing in its degenerate cases: motion within one plane, parallel
// edges, faces without area, and a root that falls outside the primitives. There a separating plane takes over.
namespace muslin {
namespace {

constexpr double kEpsilon = std::numeric_limits<double>::epsilon();
constexpr double kAllClear = 2;  // any fraction above 1
constexpr int kMaxAdvances = 200;
constexpr int kBisections = 6;

using Cubic = std::array<double, 4>;  // Bernstein coefficients on [0, 1]

// A time before which the cubic is positive. Its graph lies within the hull of its coefficients.
double positive_until(const Cubic& c, int bisections) {
  if (!(c[0] > 0)) return 0;
  if (c[1] > 0 && c[2] > 0 && c[3] > 0) return kAllClear;
  if (bisections == 0) return c[0] / std::max({3 * (c[0] - c[1]), 1.5 * (c[0] - c[2]), c[0] - c[3]});

  const double c01 = (c[0] + c[1]) / 2;
  const double c12 = (c[1] + c[2]) / 2;
  const double c23 = (c[2] + c[3]) / 2;
  const double c012 = (c01 + c12) / 2;
  const double c123 = (c12 + c23) / 2;
  const double middle = (c012 + c123) / 2;
  const double left = positive_until({c[0], c01, c012, middle}, bisections - 1);
  if (left <= 1) return left / 2;
  return (1 + positive_until({middle, c123, c23, c[3]}, bisections - 1)) / 2;
}

// The fraction of the motion over which |f| > keep |u x v|.
double clear_by_cubic(PairKind kind, const Corners& start, const Corners& end, double keep) {
  const PairAxes a = pair_axes(kind, start);
  const PairAxes b = pair_axes(kind, end);
  const std::array<Vec3, 3> normal{a.u.cross(a.v), (a.u.cross(b.v) + b.u.cross(a.v)) / 2, b.u.cross(b.v)};
  const Cubic f{normal[0].dot(a.across), (normal[0].dot(b.across) + 2 * normal[1].dot(a.across)) / 3,
                (normal[2].dot(a.across) + 2 * normal[1].dot(b.across)) / 3, normal[2].dot(b.across)};
  const std::array<double, 3> length{normal[0].norm(), normal[1].norm(), normal[2].norm()};
  const Cubic longest{length[0], (length[0] + 2 * length[1]) / 3, (length[2] + 2 * length[1]) / 3, length[2]};

  const auto size = [](const Vec3& p, const Vec3& q) { return std::max(p.lpNorm<1>(), q.lpNorm<1>()); };
  const double rounding = 32 * kEpsilon * size(a.u, b.u) * size(a.v, b.v) * (size(a.across, b.across) + keep);
  const double side = f[0] < 0 ? -1 : 1;
  Cubic room;
  for (int i = 0; i < 4; ++i) room[i] = side * f[i] - keep * longest[i] - rounding;
  return positive_until(room, kBisections);
}

// The fraction of the motion over which a slab of width `keep` lies between the primitives. Any unit normal is valid.
double clear_by_plane(PairKind kind, const Corners& start, const Corners& end, const Vec3& normal, double keep) {
  double clear = kAllClear;
  for (int i = 0; i < first_size(kind); ++i) {
    for (int j = first_size(kind); j < 4; ++j) {
      const double before = normal.dot(start[i] - start[j]) - keep;
      const double after = normal.dot(end[i] - end[j]) - keep;
      if (!(before > 0)) return 0;
      if (!(after > 0)) clear = std::min(clear, before / (before - after));
    }
  }
  return clear;
}

Corners relative_to_first(const Corners& x) { return {Vec3::Zero(), x[1] - x[0], x[2] - x[0], x[3] - x[0]}; }

}  // namespace

std::optional<Impact> first_impact(PairKind kind, const Corners& start, const Corners& end, Clearance clearance) {
  const Corners from = relative_to_first(start);
  const Corners to = relative_to_first(end);
  double size = 0;
  for (int i = 1; i < 4; ++i) size = std::max({size, from[i].lpNorm<1>(), to[i].lpNorm<1>()});
  // Covers the rounding of the corners at each time, of the time itself, and of the plane's dot products.
  const double rounding = 32 * kEpsilon * size;
  const double keep = clearance.keep + rounding;
  const double stop = std::max(clearance.stop, keep + rounding);

  Corners now = from;
  double time = 0;
  for (int advance = 0;; ++advance) {
    const double by_cubic = clear_by_cubic(kind, now, to, keep);
    if (by_cubic > 1) return std::nullopt;
    const Closest closest = closest_points(kind, now);
    const double distance = closest.distance();
    if (distance <= stop) return Impact{time, closest};
    const double by_plane = clear_by_plane(kind, now, to, closest.offset / distance, keep);
    if (by_plane > 1) return std::nullopt;

    const double next = time + (1 - time) * std::max(by_cubic, by_plane);
    if (!(next > time) || advance == kMaxAdvances) return Impact{time, closest};
    time = next;
    for (int i = 1; i < 4; ++i) now[i] = from[i] + time * (to[i] - from[i]);
  }
}

}  // namespace muslin
