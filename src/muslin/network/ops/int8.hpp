#pragma once

#include "muslin/network/ops/bridge.hpp"

namespace muslin {

// A dense layer's weights as bytes, with a scale for each output, packed for oneDNN's integer product.
// Tokens are quantised as they come, each to its own range, so no calibration is needed. Much of every token is common
// to all of them; that mean goes through the weights in floating point, and only what is left is rounded.
class Int8Weights {
 public:
  explicit Int8Weights(const Tensor& weight);

  // f(x weight^T + bias) + residual
  Tensor apply(const Tensor& x, const Tensor& bias, Activation f, const Tensor& residual) const;

 private:
  Tensor packed_, for_mean_;
  Tensor scales_, zero_points_, row_sums_;  // [outputs]
};

}  // namespace muslin
