#pragma once

#include "muslin/mesh/trajectory.hpp"
#include "muslin/simulation/options.hpp"

namespace muslin {

// How a rollout does against a recorded run. Each is a mean over vertices and over every frame but the first.
struct Metrics {
  static constexpr size_t kRestartFrames = 30;

  double error_m = 0;
  std::vector<double> error_by_frame_m;  // the first included
  double collider_collision = 0;         // the share of vertices inside the collider, or on a triangle that crosses it
  double self_collision = 0;             // the share on a triangle that crosses the cloth
  double strain = 0;                     // |edge length / rest length - 1|
  int64_t crossings = 0;                 // in all, restarts included

  // Only an engine has these.
  std::optional<double> restart_error_m;  // starting again from the recorded state every kRestartFrames
  std::optional<double> step_ms;
};

// Over the frames that both have. The rollout's cloth may be a subdivision of the truth's, whose vertices then count.
Metrics compare(const Trajectory& rollout, const Trajectory& truth);

struct Trial {
  int vertices = 0;  // the cloth is subdivided to this many, if it has fewer
  bool restarts = true;
};

// Rolls an engine out from the run's first frame.
Metrics score(const Trajectory& recorded, const Options& options, const Trial& trial = {});

// Crossings add up; the rest are averaged.
Metrics combined(std::span<const Metrics> runs);

}  // namespace muslin
