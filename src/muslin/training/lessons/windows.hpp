#pragma once

#include <deque>
#include <future>

#include "muslin/training/peers.hpp"
#include "muslin/training/runs.hpp"

namespace muslin {

// A few frames of a recorded run: those that the positions head is given, and then whole blocks for it to predict.
struct Window {
  Trajectory run;
  std::vector<Frame> given;  // its first frames, with noise
};

// How many calls of the network a window is for at this step.
int rollout_at(const WindowSettings& settings, int step);

// Reads this process's share of each step's batch from disk, a few steps ahead. Nothing else is held in memory.
class WindowStream {
 public:
  WindowStream(std::span<const StoredRun> runs, const TrainingConfig& config, const NetworkConfig& network,
               const Peers& peers, int first_step);

  std::vector<Window> next();

 private:
  Window read(int step, int sample) const;

  std::vector<StoredRun> runs_;
  const TrainingConfig& config_;
  NetworkConfig network_;
  int first_sample_, next_step_;
  std::deque<std::future<std::vector<Window>>> ahead_;  // last, so that it is waited for first
};

}  // namespace muslin
