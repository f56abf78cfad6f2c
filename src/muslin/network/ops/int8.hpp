#pragma once

#include "muslin/network/ops/bridge.hpp"

namespace muslin {

// A dense layer's weights in eight bits, with a scale for each output, packed for oneDNN's integer product.
// Tokens are quantised as they come, each to its own range, so no calibration is needed.
class Int8Weights {
 public:
  explicit Int8Weights(const Tensor& weight);

  // f(x weight^T + bias) + residual
  Tensor apply(const Tensor& x, const Tensor& bias, Activation f, const Tensor& residual) const;

 private:
  Tensor packed_;
  Tensor scales_, zero_points_, row_sums_;  // [outputs]
};

}  // namespace muslin
