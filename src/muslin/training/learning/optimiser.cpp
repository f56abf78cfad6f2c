#include "muslin/training/learning/optimiser.hpp"

#include <ATen/TensorOperators.h>
#include <ATen/ops/_fused_adamw.h>
#include <ATen/ops/addmm.h>
#include <ATen/ops/zeros_like.h>

#include <cmath>

namespace muslin {
namespace {

constexpr double kMuonMomentum = 0.95;
constexpr double kAdamStepSize = 0.2;                                        // the usual root mean square of its update
constexpr double kMeanDecay = 0.9, kSquareDecay = 0.999, kAdamFloor = 1e-8;  // PyTorch's defaults

// Newton-Schulz steps, with the quintic whose slope at zero is steepest.
at::Tensor orthogonalised(const at::Tensor& matrix) {
  const bool tall = matrix.size(0) > matrix.size(1);
  at::Tensor x = (tall ? matrix.t() : matrix) / (matrix.norm() + 1e-20);
  for (int i = 0; i < 5; ++i) {
    const at::Tensor gram = x.mm(x.t());
    x = at::addmm(x, at::addmm(gram, gram, gram, -4.7750, 2.0315), x, 3.4445);
  }
  return tall ? x.t() : x;
}

}  // namespace

TensorOptimiser::TensorOptimiser(at::Tensor trained, bool use_muon)
    : parameter(std::move(trained)),
      mean(at::zeros_like(parameter)),
      square(at::zeros_like(parameter)),
      muon(use_muon) {}

void TensorOptimiser::update(const at::Tensor& gradient, double divisor, int step, double learning_rate,
                             double weight_decay) {
  const at::NoGradGuard no_gradients;
  if (!muon) {
    at::_fused_adamw_({parameter}, {gradient}, {mean}, {square}, {}, {mean.new_full({}, step)}, learning_rate,
                      kMeanDecay, kSquareDecay, weight_decay, kAdamFloor, /*amsgrad=*/false, /*maximize=*/false,
                      mean.new_full({}, divisor));
    return;
  }
  mean.lerp_(gradient.div_(divisor), 1 - kMuonMomentum);
  const double size = kAdamStepSize * std::sqrt(static_cast<double>(std::max(mean.size(0), mean.size(1))));
  parameter.mul_(1 - learning_rate * weight_decay)
      .sub_(orthogonalised(gradient.lerp(mean, kMuonMomentum)), learning_rate * size);
}

}  // namespace muslin
