#pragma once

#include <map>

#include "muslin/network/model.hpp"
#include "muslin/training/peers.hpp"
#include "muslin/training/runs.hpp"

namespace muslin {

struct RoundReport {
  int step = 0;                           // how many are done
  std::map<std::string, double> numbers;  // the round's mean losses, its validation and its times, as in the log
};

struct TrainingListener {
  std::function<void(const RoundReport&)> on_round = [](const RoundReport&) {};
  Notice on_notice = [](const std::string&) {};
};

// Writes config.out/model.safetensors after every round. A killed run that is started again continues from its last
// whole round and, on the CPU, ends with the same weights as an unbroken one. Only the first process writes and tells.
Model train(const TrainingConfig& config, const TrainingListener& listener = {}, const Peers& peers = {});

}  // namespace muslin
