#pragma once

#include "muslin/collision/contact.hpp"
#include "muslin/physics/barrier.hpp"

namespace muslin {

// Coulomb friction of one contact whose force, normal and points are lagged: limit * |slip| over the step, rounded off
// below `smoothing` so that it has a second derivative.
struct Friction : Contact {
  // `start` holds the positions at the start of the step.
  Friction(const Pair& pair, const Closest& closest, std::span<const Vec3> start, double limit, double smoothing);

  using Derivatives = ContactDerivatives;

  Vec3 slip(std::span<const Vec3> x) const;
  double value(std::span<const Vec3> x) const;

  // The Hessian is exact when `caution` is zero.
  Derivatives derivatives(std::span<const Vec3> x) const;

  Vec3 start_offset;
  double limit;      // N: the coefficient times the normal force
  double smoothing;  // m

  // Sliding has no curvature along the slip, so Newton overshoots a contact that is coming to rest. At 1 the Hessian
  // is stiff enough that it cannot.
  double caution = 0;
};

}  // namespace muslin
