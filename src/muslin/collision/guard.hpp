#pragma once

#include "muslin/collision/broad_phase.hpp"
#include "muslin/collision/contact.hpp"

namespace muslin {

struct GuardReport {
  int passes = 0;               // rounds of detection
  int legs = 0;                 // straight pieces in the path taken
  int held_vertices = 0;        // cloth vertices that had to move as part of a rigid group
  double collider_yield_m = 0;  // the farthest that a collider vertex ended from its pose
};

// Turns any proposed positions into clean ones nearby, reached from a clean start along a path on which nothing
// crosses.
//
// Pairs that would meet are pushed apart, which leaves their sliding and all other cloth alone. What that cannot settle
// moves in rigid groups, which always succeeds. A moving collider pushes the cloth, in as many legs as that takes, and
// yields only where it pinches; a part of it that stands still never does. Pins yield only when they must. No pair that
// moves ends nearer than float32 can tell apart.
class Guard {
 public:
  Guard(const Surfaces& surfaces, BroadPhase& broad_phase, std::span<const int> pins = {});

  // `x` comes as the proposal, with the collider at its commanded pose, and leaves clean. A vertex proposed at NaN or
  // infinity is taken to stay where it is. Collider vertices that are `yielding` already give way without a struggle.
  GuardReport operator()(std::span<const Vec3> start, Points& x, std::span<const Yield> yielding = {});

 private:
  struct Gaps {
    double rounding;  // survives float32
    double least;     // a pair that comes nearer than this is in trouble
    double restored;  // and is pushed back to this
  };

  std::vector<Hit> hits_among(const std::vector<Pair>& pairs, std::span<const Vec3> start, std::span<const Vec3> end);
  void soften(const std::vector<Contact>& contacts, std::span<const double> unmet, std::span<const Vec3> start,
              std::span<const Vec3> end);
  std::vector<Hit> push_apart(std::span<const Vec3> start, Points& end);
  void hold_together(std::vector<Hit> hits, std::span<const Vec3> start, Points& end);
  void follow_collider(std::span<const Vec3> start, Points& x);

  const Surfaces& surfaces_;
  BroadPhase& broad_phase_;
  std::vector<double> first_inverse_masses_;  // 1 for what may be pushed, and else 0
  std::vector<double> inverse_masses_;        // grows to take in what yields
  Gaps gaps_{};
  GuardReport report_;
};

}  // namespace muslin
