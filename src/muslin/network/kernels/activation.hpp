#pragma once

#include "muslin/network/kernels/matrix.hpp"

namespace muslin::kernels {

// The gated ones halve the width: they give the first half of their input times the function of the second.
enum class Activation { none, gelu, gated_gelu, gated_silu };

constexpr bool is_gated(Activation f) { return f == Activation::gated_gelu || f == Activation::gated_silu; }

// out = value * f(x) + residual, on the calling thread; value and residual may be left out, and out may be x.
void activate(Activation f, const Matrix& x, const Matrix& value, const Matrix& residual, const Matrix& out);

// From the gradient of an activation's output to that of its whole input.
void activate_backward(Activation f, const Matrix& input, const Matrix& out_gradient, const Matrix& input_gradient);

}  // namespace muslin::kernels
