#pragma once

#include "muslin/network/kernels/matrix.hpp"

namespace muslin::kernels {

// out = (x - mean) / sqrt(variance + epsilon) * gain + bias, row by row.
// `moments` [rows, 2] receives each row's mean and that reciprocal root.
void layer_norm(const Matrix& x, const float* gain, const float* bias, float epsilon, const Matrix& moments,
                const Matrix& out);

constexpr Index kNormBlockRows = 64;

// Each block of rows adds its share of the gain's gradient, then the bias's, to one row of `shares` [blocks, 2 width].
void layer_norm_backward(const Matrix& x, const float* gain, const Matrix& moments, const Matrix& out_gradient,
                         const Matrix& x_gradient, const Matrix& shares);

}  // namespace muslin::kernels
