#pragma once

#include "muslin/physics/cloth.hpp"

namespace muslin {

// Changes the cloth's velocity by one step of its damping and, if there is a wind, of the air's pressure. Both are
// implicit, so no speed and no lightness of cloth can make them overshoot.
void apply_air(const Cloth& cloth, const World& world, State& state);

}  // namespace muslin
