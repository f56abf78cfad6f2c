#pragma once

#include <ATen/ATen.h>

#include <cmath>

// Only learner.cpp includes this, which spares the build a second pass over LibTorch's headers.
namespace muslin {

// Updates one tensor. Hidden matrices take Muon's step (Jordan et al., 2024): momentum with its singular values set
// near 1, scaled to the size of an Adam step. The rest take AdamW's.
class TensorOptimiser {
 public:
  TensorOptimiser(at::Tensor parameter, bool is_hidden_matrix)
      : parameter(std::move(parameter)),
        mean(at::zeros_like(this->parameter)),
        square(at::zeros_like(this->parameter)),
        is_hidden_matrix_(is_hidden_matrix) {}

  // `step` counts from 1.
  void update(const at::Tensor& gradient, int64_t step, double learning_rate, double weight_decay) {
    const at::NoGradGuard no_gradients;
    if (parameter.dim() == 2) parameter.mul_(1 - learning_rate * weight_decay);
    if (is_hidden_matrix_) {
      mean.lerp_(gradient, 1 - kMuonMomentum);
      const double size = kAdamStepSize * std::sqrt(static_cast<double>(std::max(mean.size(0), mean.size(1))));
      parameter.sub_(orthogonalised(at::lerp(gradient, mean, kMuonMomentum)), learning_rate * size);
      return;
    }
    mean.lerp_(gradient, 1 - kMeanDecay);
    square.lerp_(gradient.square(), 1 - kSquareDecay);
    const double unbias = std::sqrt(1 - std::pow(kSquareDecay, step)) / (1 - std::pow(kMeanDecay, step));
    parameter.addcdiv_(mean, square.sqrt().add_(1e-10), -learning_rate * unbias);
  }

  at::Tensor parameter, mean, square;

 private:
  static constexpr double kMuonMomentum = 0.95;
  static constexpr double kAdamStepSize = 0.2;  // the usual root mean square of Adam's update
  static constexpr double kMeanDecay = 0.9;
  static constexpr double kSquareDecay = 0.99;

  // Newton-Schulz steps, with the quintic whose slope at zero is steepest.
  static at::Tensor orthogonalised(const at::Tensor& matrix) {
    const bool tall = matrix.size(0) > matrix.size(1);
    at::Tensor x = (tall ? matrix.t() : matrix) / (matrix.norm() + 1e-20);
    for (int i = 0; i < 5; ++i) {
      const at::Tensor gram = x.mm(x.t());
      x = at::addmm(x, at::addmm(gram, gram, gram, -4.7750, 2.0315), x, 3.4445);
    }
    return tall ? x.t() : x;
  }

  bool is_hidden_matrix_;
};

}  // namespace muslin
