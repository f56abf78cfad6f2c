#pragma once

#include "muslin/collision/broad_phase.hpp"

namespace muslin {

// Whether the edge passes through the face or touches it, to within the rounding of doubles.
bool crosses(const EdgeFace& pair, std::span<const Vec3> x);

// Pairs of an edge and a face that cross.
struct Crossings {
  // Counting each kind stops here, since cloth that is crumpled through itself has billions.
  static constexpr int kMostCounted = 100'000;

  int self = 0;
  int collider = 0;
  Vec3 example = Vec3::Zero();  // near one of them

  int total() const { return self + collider; }
};

// The cloth's own crossings, or else those with the collider: at most `kMostCounted`, sorted.
std::vector<EdgeFace> find_crossings(BroadPhase& broad_phase, std::span<const Vec3> x, bool own);

Crossings count_crossings(BroadPhase& broad_phase, std::span<const Vec3> x);

}  // namespace muslin
