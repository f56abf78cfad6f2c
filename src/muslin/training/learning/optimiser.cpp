#include "muslin/training/learning/optimiser.hpp"

#include <ATen/TensorOperators.h>
#include <ATen/ops/_foreach_add.h>
#include <ATen/ops/_foreach_lerp.h>
#include <ATen/ops/_foreach_mul.h>
#include <ATen/ops/_fused_adamw.h>
#include <ATen/ops/baddbmm.h>
#include <ATen/ops/stack.h>
#include <ATen/ops/zeros_like.h>

#include <cmath>

namespace muslin {
namespace {

constexpr double kMuonMomentum = 0.95;
constexpr double kAdamStepSize = 0.2;                                        // the usual root mean square of its update
constexpr double kMeanDecay = 0.9, kSquareDecay = 0.999, kAdamFloor = 1e-8;  // PyTorch's defaults

// Newton-Schulz steps, with the quintic whose slope at zero is steepest, on [matrices, rows, columns].
at::Tensor orthogonalised(const at::Tensor& matrices) {
  const bool tall = matrices.size(1) > matrices.size(2);
  at::Tensor x = (tall ? matrices.mT() : matrices) / (matrices.norm(2, {1, 2}, true) + 1e-20);
  for (int i = 0; i < 5; ++i) {
    const at::Tensor gram = x.bmm(x.mT());
    x = at::baddbmm(x, at::baddbmm(gram, gram, gram, -4.7750, 2.0315), x, 3.4445);
  }
  return tall ? x.mT().contiguous() : x;
}

}  // namespace

void Optimiser::add(size_t place, const at::Tensor& parameter) {
  places.push_back(place);
  parameters.push_back(parameter);
  means.push_back(at::zeros_like(parameter));
  if (!muon) squares.push_back(at::zeros_like(parameter));
}

void Optimiser::update(const std::vector<at::Tensor>& all_gradients, double divisor, int step, double learning_rate,
                       double weight_decay) {
  const at::NoGradGuard no_gradients;
  std::vector<at::Tensor> gradients;
  for (const size_t place : places) gradients.push_back(all_gradients[place]);
  if (!muon) {
    const std::vector steps(places.size(), means[0].new_full({}, step));
    at::_fused_adamw_(parameters, gradients, means, squares, {}, steps, learning_rate, kMeanDecay, kSquareDecay,
                      weight_decay, kAdamFloor, /*amsgrad=*/false, /*maximize=*/false, means[0].new_full({}, divisor));
    return;
  }
  const at::Tensor stacked = at::stack(gradients).div_(divisor);
  at::_foreach_lerp_(means, stacked.unbind(), 1 - kMuonMomentum);
  const at::Tensor moves = orthogonalised(stacked.lerp_(at::stack(means), kMuonMomentum));
  const double size = kAdamStepSize * std::sqrt(static_cast<double>(std::max(moves.size(1), moves.size(2))));
  at::_foreach_mul_(parameters, 1 - learning_rate * weight_decay);
  at::_foreach_add_(parameters, moves.unbind(), -learning_rate * size);
}

}  // namespace muslin
