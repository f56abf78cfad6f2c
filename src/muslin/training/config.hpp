#pragma once

#include <filesystem>
#include <span>
#include <vector>

#include "muslin/network/config.hpp"
#include "muslin/network/options.hpp"

namespace muslin {

// Training goes in rounds: the model is rolled out and the solver labels the states that it reaches, then the model
// learns from the labels of the latest rounds.
struct TrainingConfig {
  // Reads a TOML file, then `key=value` overrides such as network.width=48. Paths in the file are relative to it.
  static TrainingConfig load(const std::filesystem::path& path, std::span<const std::string> overrides = {});

  std::vector<std::filesystem::path> data;  // folders of runs; a run of one frame serves as a scene to roll out
  std::filesystem::path out;                // checkpoints, labels and the model; a run found here is resumed
  std::filesystem::path start_from;         // a model to fine-tune, if any
  int seed = 0;

  int rounds = 40;
  int rollouts = 24;        // in a round
  int rollout_frames = 60;  // the longest, from a recorded state; twice that from a scene's start
  int labels = 6;           // solver steps for each rollout, on average; these cost the most
  int recorded_labels = 3;  // taken free from the frames of a recorded run, for each rollout
  int remembered_rounds = 30;
  int least_relax = 16, most_relax = 64;  // rollouts vary the iterations, so that the model serves any of them

  int steps = 1000;  // in a round
  int batch = 4;
  double learning_rate = 3e-3;  // at its peak; it falls to zero by the last round
  double weight_decay = 0.02;

  NetworkConfig network = NetworkConfig::compact();
  Device device = Device::cpu;  // for the gradient steps; rollouts and the solver stay on the CPU
};

}  // namespace muslin
