#pragma once

#include "muslin/simulation/options.hpp"
#include "muslin/simulation/run.hpp"

namespace muslin {

// Runs the scene from its first frame, which counts among the `frames`. Moving the options in lets a large model's
// weights be freed once they are packed.
Run simulate(const Trajectory& scene, size_t frames, Options options = {}, const Progress& progress = {});

// Follows any trajectory as nearly as it can without crossings. Its first frame must be clean.
Run guard_trajectory(const Trajectory& proposal, const Progress& progress = {});

}  // namespace muslin
