#pragma once

#include "muslin/network/network.hpp"
#include "muslin/training/lessons/replay.hpp"
#include "muslin/training/lessons/windows.hpp"

namespace muslin {

// What one sample, or a sum of them, says of a network.
struct Score {
  void operator+=(Score other);

  std::map<std::string, double> losses;  // "loss" is the one that is minimised
  std::vector<Tensor> gradients;         // of the network's parameters
};

class Scorer {
 public:
  Scorer(const Network& network, const TrainingConfig& config);

  // `mesh` joins those of the samples, which have as many patches each.
  Score operator()(std::span<const Replay::Draw> draws, const MeshContext& mesh) const;
  Score operator()(const Window& window, int step) const;

 private:
  template <class... Inputs>
  Tensor forward(const Inputs&... inputs) const;

  const Network& network_;
  std::vector<Tensor> parameters_;
  const TrainingConfig& config_;
};

}  // namespace muslin
