#pragma once

#include "muslin/training/config.hpp"
#include "muslin/training/lessons/samples.hpp"

namespace muslin {

// Rolls the model out from a random frame of a run, and labels some of the states that it reaches with one step of the
// solver. Learning on its own states is what keeps a model's errors from piling up.
std::vector<Sample> label_rollout(Trajectory run, int mesh, const Model& model, const LabelSettings& settings,
                                  Random& random);

}  // namespace muslin
