#pragma once

#include "muslin/network/kernels/activation.hpp"

namespace muslin::kernels {

// Weights are packed as panels [inputs, kPanelWidth], one after another, so that a product reads them in order.
constexpr Index kPanelWidth = 64;

// The values and gates of a gated layer each start a panel.
Index panel_count(Index outputs, Activation f);

// weight [outputs, inputs] -> panels [panel_count * inputs, kPanelWidth]
void pack(const Matrix& weight, Activation f, const Matrix& panels);

// The same for the transpose of `weight`, which carries gradients back to the inputs.
void pack_transpose(const Matrix& weight, const Matrix& panels);

// out = f(x weight^T + bias) + residual. The argument of f is kept in `sums` if that is given.
void dense(const Matrix& x, const Matrix& panels, const float* bias, Activation f, const Matrix& residual,
           const Matrix& sums, const Matrix& out);

// weight_gradient = sums_gradient^T x, and bias_gradient, if given, is the sum of the rows of sums_gradient.
void dense_parameter_gradients(const Matrix& x, const Matrix& sums_gradient, const Matrix& weight_gradient,
                               const Matrix& bias_gradient);

}  // namespace muslin::kernels
