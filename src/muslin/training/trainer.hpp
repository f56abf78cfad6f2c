#pragma once

#include <functional>

#include "muslin/network/model.hpp"
#include "muslin/training/config.hpp"

namespace muslin {

struct RoundReport {
  int round = 0;  // from 1
  size_t samples = 0;
  double error_mm = 0;  // of the corrections during the round's steps, at the default time step
  double labelling_s = 0, learning_s = 0;
};

// Writes config.out/model.safetensors after every round. A killed run that is started again continues from its last
// whole round, and ends with the same weights as an unbroken one.
Model train(const TrainingConfig& config, const std::function<void(const RoundReport&)>& on_round = {});

}  // namespace muslin
