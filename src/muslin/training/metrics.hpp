#pragma once

#include "muslin/mesh/trajectory.hpp"
#include "muslin/simulation/options.hpp"

namespace muslin {

// How an engine does against a recorded run. Errors are mean vertex distances, over every predicted frame.
struct Metrics {
  static constexpr size_t kRestartFrames = 30;

  double error_m = 0;          // of one rollout from the first frame
  double restart_error_m = 0;  // of rollouts that start again from the recorded state every kRestartFrames
  double strain = 0;           // the rollout's mean of |edge length / rest length - 1|
  double step_ms = 0;
  int64_t crossings = 0;  // in all those rollouts
};

Metrics score(const Trajectory& recorded, const Options& options);

// Crossings add up; the rest are averaged.
Metrics combined(std::span<const Metrics> runs);

}  // namespace muslin
