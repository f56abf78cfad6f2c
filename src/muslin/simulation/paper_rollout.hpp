#pragma once

#include "muslin/simulation/options.hpp"
#include "muslin/simulation/run.hpp"

namespace muslin {

// A rollout of a model with the paper's head: the network gives the positions, and the guard follows. A model that
// predicts B frames at a time starts from the scene's first B, and looks B collider poses ahead.
Run roll_out_paper_model(const Trajectory& scene, size_t frames, Options options, const Progress& progress);

}  // namespace muslin
