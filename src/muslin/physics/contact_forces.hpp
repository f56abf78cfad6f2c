#pragma once

#include "muslin/physics/cloth.hpp"

namespace muslin {

// What the cloth did to each of the collider's vertices in a step, N, from an engine's `raw` contact forces on them.
// No engine converges fully, so unless pins bear a part, they are made to add up to what the cloth's change of momentum
// since `velocities` demands.
Points balanced_forces(Points raw, const Cloth& cloth, const World& world, std::span<const Vec3> velocities,
                       const State& after);

}  // namespace muslin
