#pragma once

#include "muslin/io/safetensors.hpp"
#include "muslin/training/samples.hpp"

namespace muslin {

// Takes gradient steps on its own copy of a model. This is the only part of training that includes LibTorch.
class Learner {
 public:
  Learner(const Model& model, double weight_decay, Device device);
  Learner(const Learner&) = delete;
  Learner& operator=(const Learner&) = delete;
  ~Learner();

  // Must be told a run's mesh before it meets a sample of that run.
  bool knows(int run) const;
  void meet(int run, const Mesh& rest);

  // One sample to a thread, summed in order. Returns the mean distance of the corrections from their labels, in
  // the features' unit; if that is not finite, the weights are left as they were.
  double step(std::span<const Sample* const> batch, double learning_rate, Random& random);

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
