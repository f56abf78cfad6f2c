#pragma once

#include <optional>

#include "muslin/collision/distance.hpp"

namespace muslin {

struct Impact {
  double time;      // in [0, 1]
  Closest closest;  // at that time
};

// How near a moving pair may come. The wider the band between the two, the sooner the answer is known.
struct Clearance {
  double keep = 0;  // the pair is certain to be farther apart than this until the impact, or throughout if none
  double stop = 0;  // an impact is reported once the pair is found this near
};

// Continuous collision detection for corners that move in straight lines from `start` to `end`.
//
// It is conservative, rounding included: time only advances over spans that are proved clear. So it may report a
// pair that passes within about 1e-8 of its own size without touching, but never misses one that touches.
std::optional<Impact> first_impact(PairKind kind, const Corners& start, const Corners& end, Clearance clearance = {});

inline std::optional<Impact> first_impact(const Pair& pair, std::span<const Vec3> start, std::span<const Vec3> end,
                                          Clearance clearance) {
  return first_impact(pair.kind, corners_of(pair.vertices, start), corners_of(pair.vertices, end), clearance);
}

}  // namespace muslin
