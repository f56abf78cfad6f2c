#pragma once

#include <ATen/core/Tensor.h>

#include <vector>

namespace muslin {

// Updates tensors together, since a GPU takes as long to start a small job as to do a large one. It uses AdamW, or for
// matrices of one shape, Muon (Jordan et al., 2024): momentum with its singular values set near 1, scaled to the size
// of an Adam step.
struct Optimiser {
  void add(size_t place, const at::Tensor& parameter);

  // Takes its own of all the gradients, and first divides them by `divisor`. `step` counts from 1.
  void update(const std::vector<at::Tensor>& all_gradients, double divisor, int step, double learning_rate,
              double weight_decay);

  bool muon = false;
  std::vector<size_t> places{};                              // among all the gradients
  std::vector<at::Tensor> parameters{}, means{}, squares{};  // Muon has no squares
};

}  // namespace muslin
