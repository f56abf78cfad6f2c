#pragma once

#include <deque>
#include <future>

#include "muslin/training/lessons/samples.hpp"
#include "muslin/training/peers.hpp"
#include "muslin/training/runs.hpp"

namespace muslin {

// The correction head's labels of the latest rounds. They are kept in `out` too, for a resumed run.
class Replay {
 public:
  struct Draw {
    const Sample* sample;
    const SurfaceGraph* patches;  // lasts as long as the Replay
    Random random;
  };

  // Reads what is remembered of the rounds before this one.
  Replay(std::span<const StoredRun> runs, const TrainingConfig& config, int patches, Peers peers, int round);

  // The processes share the round's rollouts, and then the labels.
  void label(int round, const Model& model);

  // Begins a round's rollouts in the background, for `label` to take over, while a GPU learns from the last.
  void label_ahead(int round, Model model);

  // This process's share of a step's batch.
  std::vector<Draw> batch(int step) const;

  size_t size() const { return samples_.size(); }

  // Call this once a checkpoint has been saved after the round.
  void remove_forgotten(int round) const;

 private:
  std::filesystem::path path_of(int round, std::optional<int> rank = {}) const;
  Trajectory read(int mesh, Rows frames = {}) const;
  std::vector<Sample> label_own_share(int round, const Model& model) const;
  void remember(std::vector<Sample> samples);

  std::span<const StoredRun> runs_;
  const TrainingConfig& config_;
  int patches_;
  Peers peers_;
  std::vector<std::vector<int>> scenarios_;  // runs by their folder's name; each scenario is drawn as often
  std::deque<Sample> samples_;
  std::deque<size_t> round_sizes_;
  std::map<int, SurfaceGraph> graphs_;  // by mesh: the runs as they are, and then all of them at each finer size
  std::future<std::vector<Sample>> ahead_;
};

}  // namespace muslin
