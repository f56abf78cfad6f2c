#pragma once

#include "muslin/physics/cloth.hpp"

// The collider's vertices and the pins are driven: they go where they are told, unless that would cross something.
namespace muslin {

constexpr double kYieldStiffness = 400;  // N/m: how hard each collider vertex that has yielded presses back

// Where the driven vertices are to be at the end of a step.
struct Targets {
  std::span<const Vec3> collider;
  std::span<const Vec3> pins{};  // in the order of the cloth's; if empty, they keep their last targets
};

// The state's positions, with every driven vertex at its target.
Points commanded(const Cloth& cloth, const State& state, const Targets& targets);

// The same, but vertices that have yielded stay as far off, since what stopped them is likely still there. Relaxing
// sees them so, and finds room for the cloth.
Points holding_back(const State& state, Points commanded);

// Moves those vertices a part of the way to their targets, for the guard to stop where it must.
void press_on(const State& state, std::span<const Vec3> commanded, Points& x);

// Moves the cloth of `x` to where it would be after one step if `acceleration` alone acted on it.
Points coast(const Cloth& cloth, const State& state, Points x, double dt, const Vec3& acceleration);

// The driven vertices that are not where they were told to be, in order.
std::vector<Yield> yields_of(const Cloth& cloth, std::span<const Vec3> x, std::span<const Vec3> commanded);

// Ends a step at `x`, with the velocity that gets there.
void advance(const Cloth& cloth, State& state, Points x, std::span<const Vec3> commanded, double dt);

}  // namespace muslin
