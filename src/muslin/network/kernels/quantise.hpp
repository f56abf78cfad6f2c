#pragma once

#include "muslin/network/kernels/activation.hpp"

namespace muslin::kernels {

// Writes each row as centre + low + step * code, with codes from 0 to 255. `grids` [rows, 2] receives each row's low
// and step.
void quantise_rows(const Matrix& x, const float* centre, uint8_t* codes, const Matrix& grids);

// Given products = codes weight^T, finishes out = f((x - centre) weight^T + bias) + residual. Overwrites the products.
void finish_quantised(const Matrix& products, const Matrix& grids, const float* weight_row_sums, const float* bias,
                      Activation f, const Matrix& residual, const Matrix& out);

}  // namespace muslin::kernels
