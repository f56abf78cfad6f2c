#pragma once

#include "muslin/collision/ccd.hpp"

namespace muslin {

// A pair held apart along a fixed direction: normal . sum of weights[i] * x[vertices[i]] >= gap.
struct Contact {
  Contact() = default;
  Contact(const Pair& pair, const Closest& closest, double gap)
      : vertices(pair.vertices), weights(closest.weights), normal(closest.offset.normalized()), gap(gap) {}

  // The first primitive's point of contact less the second's.
  Vec3 offset(std::span<const Vec3> x) const {
    return weights[0] * x[vertices[0]] + weights[1] * x[vertices[1]] + weights[2] * x[vertices[2]] +
           weights[3] * x[vertices[3]];
  }

  // How far a unit impulse changes the offset.
  double mobility(std::span<const double> inverse_masses) const {
    double sum = 0;
    for (int i = 0; i < 4; ++i) sum += weights[i] * weights[i] * inverse_masses[vertices[i]];
    return sum;
  }

  void apply(const Vec3& impulse, std::span<const double> inverse_masses, std::span<Vec3> x) const {
    for (int i = 0; i < 4; ++i) x[vertices[i]] += (weights[i] * inverse_masses[vertices[i]]) * impulse;
  }

  std::array<int, 4> vertices{};
  std::array<double, 4> weights{};
  Vec3 normal = Vec3::Zero();
  double gap = 0;
};

struct Hit {
  Pair pair;
  Impact impact;
};

// Keeps the hits that come first for at least one of their cloth vertices. What follows a vertex's first hit happens
// on the wrong side of something, and its normal may point the wrong way.
void keep_earliest(std::vector<Hit>& hits, int cloth_vertices);

}  // namespace muslin
