#pragma once

#include <cstdint>

#include "muslin/mesh/trajectory.hpp"

namespace muslin {

// A flat sheet of about this many vertices, at rest above a random prop that stands on a floor at y = 0. The prop and
// the sheet's outline and pose depend only on the seed and the index, so one scene can be had at any resolution.
Trajectory drop_scene(uint64_t seed, uint64_t index, int vertices);

// A fixed scene of the same kind, with a square sheet 1.5 m wide.
Trajectory demo_drop_scene(int vertices);

}  // namespace muslin
