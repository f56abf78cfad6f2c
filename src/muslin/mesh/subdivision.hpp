#pragma once

#include "muslin/mesh/trajectory.hpp"

namespace muslin {

// The same surfaces in every frame, with the longest rest edges halved until the cloth has this many vertices. The
// vertices that it had come first, in their order.
Trajectory subdivided(Trajectory run, int vertices);

}  // namespace muslin
