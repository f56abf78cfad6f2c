#pragma once

#include "muslin/network/kernels/matrix.hpp"

namespace muslin::kernels {

// The left factor of a product. It is read one number at a time, so a transpose costs nothing.
struct Factor {
  const float* data;
  Index row_stride, column_stride;
};

inline Factor plain(const Matrix& m) { return {m.data, m.stride, 1}; }
inline Factor transposed(const Matrix& m) { return {m.data, 1, m.stride}; }

constexpr int kTileRows = 6;  // of a wide c, that the product holds in registers

// c = a b + start + bias, on the calling thread. `start` may be c itself, and `bias` is one row.
// This is the inner loop of every dense and attention layer: callers cut their work so that b stays in cache.
// LibTorch's own product goes to MKL, which leaves AVX-512 unused on AMD processors.
void multiply(const Factor& a, const Matrix& b, const Matrix& c, const Matrix& start = {}, const float* bias = nullptr);

// to = scale * transpose(from), and zero in any further columns of `to`.
void transpose(const Matrix& from, const Matrix& to, float scale = 1);

}  // namespace muslin::kernels
