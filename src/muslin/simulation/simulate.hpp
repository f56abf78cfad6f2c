#pragma once

#include "muslin/simulation/options.hpp"
#include "muslin/simulation/run.hpp"

namespace muslin {

// Is shown the scene as it will start, untangled, and may refuse it by throwing.
using Approval = std::function<void(const Trajectory&)>;

// How many of a scene's cloth frames a run starts from.
size_t given_frames(const Options& options);

// Readies a scene at 60 frames a second for a Simulator: untangles its start unless the guard is off, aims its pins,
// and settles it.
UntangleReport prepare(Trajectory& scene, const Options& options, const Progress& progress = {});

// Runs the scene at 60 frames a second from its first, which counts among the `frames` and is untangled unless the
// guard is off. Moving the options in lets a large model's weights be freed once they are packed.
Run simulate(Trajectory scene, size_t frames, Options options = {}, const Progress& progress = {},
             const Approval& approve = {});

// Follows any trajectory as nearly as it can without crossings, from its untangled first frame.
Run guard_trajectory(Trajectory proposal, const Progress& progress = {}, const Approval& approve = {});

}  // namespace muslin
