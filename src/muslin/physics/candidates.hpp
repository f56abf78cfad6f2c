#pragma once

#include "muslin/collision/broad_phase.hpp"
#include "muslin/physics/barrier.hpp"

namespace muslin {

// The barriers that may act while Newton moves the cloth within one step. The search reaches a little farther than it
// needs to, and is then repeated only around vertices that have strayed: after the first moves, few do.
class Candidates {
 public:
  Candidates(const Surfaces& surfaces, BroadPhase& broad_phase, double reach);

  // Searches afresh. The skin is as thick as asked for, or else thinner than every gap.
  void reset(std::span<const Vec3> x, double skin, double stiffness);

  // Takes in all that may act on the straight way from the last place to `end`.
  void look_toward(std::span<const Vec3> x, std::span<const Vec3> end);

  // Notes that the move stopped at `x`, somewhere on that way.
  void stop_at(std::span<const Vec3> x);

  // Makes the barriers at these cloth vertices at least so stiff.
  void stiffen(std::span<const std::pair<int, double>> vertices);

  // How much of the way can be gone before some pair has lost most of its gap.
  double clear_fraction(std::span<const Vec3> x, std::span<const Vec3> end) const;

  std::vector<Barrier> acting(std::span<const Vec3> x) const;
  const std::vector<Barrier>& all() const { return barriers_; }

 private:
  void add(const std::vector<Pair>& pairs);
  double stiffness_of(const Pair& pair) const;

  const Surfaces& surfaces_;
  BroadPhase& broad_phase_;
  double reach_;
  double skin_ = 0;                // m
  std::vector<double> stiffness_;  // N/m, at each cloth vertex
  Points anchors_;                 // where the list was searched for
  std::vector<int> strayed_;
  std::vector<Barrier> barriers_;
};

}  // namespace muslin
