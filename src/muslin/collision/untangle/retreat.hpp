#pragma once

#include "muslin/collision/broad_phase.hpp"

namespace muslin {

// Shrinks the collider wherever it crosses the cloth, away from the side on which the cloth belongs, until it no longer
// does. Returns false if that takes much more than `depth`.
bool retreat(const Surfaces& surfaces, BroadPhase& broad_phase, double depth, Points& x);

}  // namespace muslin
