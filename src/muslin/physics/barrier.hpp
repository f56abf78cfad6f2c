#pragma once

#include "muslin/collision/distance.hpp"
#include "muslin/collision/surfaces.hpp"

namespace muslin {

constexpr double kBarrierPerInertia = 30;  // the barrier's usual stiffness, over a mean vertex's m / dt^2

// How near the pair must be to count as touching: `distance`, or less for cloth that is nearer than that at rest, so
// that a fine mesh does not push itself apart.
double contact_reach(const Pair& pair, const Surfaces& surfaces, double distance);

// The force of a barrier of unit stiffness, m.
double unit_barrier_force(double distance, double reach);

// A contact energy acts through one point on each primitive, and its Hessian treats those points as fixed on them.
struct ContactDerivatives {
  Vec3 gradient(int i) const { return gradients[i]; }
  Mat3 hessian(int i, int j) const { return weights[i] * weights[j] * stiffness; }

  std::array<Vec3, 4> gradients;
  std::array<double, 4> weights;
  Mat3 stiffness;
};

// IPC's log barrier on the gap d of one pair: -k (d - reach)^2 log(d / reach) within reach, and zero beyond.
// Between two edges it fades as they turn parallel, where their distance has a kink and the faces take over.
struct Barrier : Pair {
  // `skin` is taken off every distance, so the pair never comes that near.
  Barrier(const Pair& pair, std::span<const Vec3> rest, double stiffness, double reach, double skin);

  using Derivatives = ContactDerivatives;

  double value(std::span<const Vec3> x) const;
  Derivatives derivatives(std::span<const Vec3> x) const;

  // N, along the line between the nearest points.
  double force(std::span<const Vec3> x, const Closest& closest) const;

  // The force that a Newton move from `earlier` counted on. Moving out of a barrier, Newton stops short, where the
  // barrier still pushes too hard; this is the force that it is converging to.
  double balanced_force(std::span<const Vec3> earlier, std::span<const Vec3> x, const Closest& closest) const;

  double stiffness;     // N/m
  double reach, skin;   // m
  double fades_within;  // of |u x v|^2
};

}  // namespace muslin
