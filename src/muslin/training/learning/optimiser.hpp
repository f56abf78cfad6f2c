#pragma once

#include <ATen/core/Tensor.h>

namespace muslin {

// Updates one tensor, by AdamW or by Muon (Jordan et al., 2024): momentum with its singular values set near 1, scaled
// to the size of an Adam step.
struct TensorOptimiser {
  TensorOptimiser(at::Tensor trained, bool use_muon);

  // The gradient is first divided by `divisor`, in place. `step` counts from 1.
  void update(const at::Tensor& gradient, double divisor, int step, double learning_rate, double weight_decay);

  at::Tensor parameter, mean, square;
  bool muon;
};

}  // namespace muslin
