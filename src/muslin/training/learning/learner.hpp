#pragma once

#include "muslin/io/safetensors.hpp"
#include "muslin/training/lessons/replay.hpp"
#include "muslin/training/lessons/windows.hpp"
#include "muslin/training/peers.hpp"

namespace muslin {

// Means over all processes' samples, by name, with the gradient's length as "gradient".
using Losses = std::map<std::string, double>;

// Takes gradient steps on its own copy of a model. Only this folder of training includes LibTorch.
class Learner {
 public:
  Learner(const Model& model, const TrainingConfig& config, Peers peers);
  Learner(const Learner&) = delete;
  Learner& operator=(const Learner&) = delete;
  ~Learner();

  // Each learns from this process's share of a step's batch, whose meshes may differ. Neither the thread count nor, for
  // two processes, the sharing changes the result. If the gradient is not finite, the weights are left as they were.
  Losses learn(int step, std::span<const Replay::Draw> batch);
  Losses learn(int step, std::span<const Window> batch);

  // A copy of the model as it now stands, on the CPU.
  Model model() const;

  // The weights and the optimiser's state.
  TensorFile save() const;
  void restore(const TensorFile& saved);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace muslin
