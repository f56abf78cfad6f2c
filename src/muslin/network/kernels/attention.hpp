#pragma once

#include "muslin/network/kernels/matrix.hpp"

namespace muslin::kernels {

// Head h gives each query softmax(score) over the keys, times the values, where
//   score = query . key / sqrt(head width) + key_log_weight - sharpness[h] |query_point - key_point|^2.
struct Attention {
  Index heads = 1;
  Matrix queries;      // [queries, width]
  Matrix keys_values;  // [keys, 2 width]

  // The last two terms are left out if `sharpness` is null.
  Matrix query_sites, key_sites;     // [queries or keys, 4]: a point, then a log weight
  const float* sharpness = nullptr;  // [heads]

  Matrix out;         // [queries, width]
  Matrix log_totals;  // [heads, queries]: the log of each softmax's denominator; only training needs it
};

// Fills out and log_totals, a tile of scores at a time; the whole matrix of scores is never held.
void attend(const Attention& attention);

void attend_backward(const Attention& attention, const Matrix& out_gradient, const Matrix& query_gradient,
                     const Matrix& key_value_gradient);

}  // namespace muslin::kernels
