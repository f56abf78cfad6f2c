#include "muslin/network/kernels/product.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "muslin/network/kernels/product.cpp"
#include <hwy/foreach_target.h>

#include "muslin/network/kernels/simd-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace muslin::kernels::HWY_NAMESPACE {

// A tile's sums stay in registers: 6 x 4 of AVX-512's 32, or 6 x 2 of AVX2's 16.
constexpr int kWidestTile = kLanes >= 16 ? 4 : 2;
constexpr Index kRowsAhead = 8;  // of b, which outgrows the first-level cache

struct Product {
  Factor a;
  Matrix b, c, start;
  const float* bias;
};

template <int Rows, int Vectors, bool Ragged>
HWY_INLINE void multiply_tile(const Product& p, Index row, Index column) {
  const Index left = Ragged ? p.c.columns - column : kLanes;
  Vector sums[Rows][Vectors];
#pragma GCC unroll 4
  for (int v = 0; v < Vectors; ++v) {
    const Vector bias = p.bias ? load(p.bias + column + v * kLanes, left) : all(0);
#pragma GCC unroll 8
    for (int r = 0; r < Rows; ++r) sums[r][v] = bias;
  }

  const Index a_down = p.a.row_stride, a_along = p.a.column_stride, b_down = p.b.stride;
  const float* a = p.a.data + row * a_down;
  const float* b = p.b.data + column;
  for (Index k = p.b.rows; k > 0; --k, a += a_along, b += b_down) {
    __builtin_prefetch(b + kRowsAhead * b_down);
    Vector b_row[Vectors];
#pragma GCC unroll 4
    for (int v = 0; v < Vectors; ++v) b_row[v] = load(b + v * kLanes, left);
#pragma GCC unroll 8
    for (int r = 0; r < Rows; ++r) {
      const Vector a_value = all(a[r * a_down]);
#pragma GCC unroll 4
      for (int v = 0; v < Vectors; ++v) sums[r][v] = hn::MulAdd(a_value, b_row[v], sums[r][v]);
    }
  }

  const Matrix c = p.c, start = p.start;  // copies, which the stores cannot alias
#pragma GCC unroll 8
  for (int r = 0; r < Rows; ++r) {
#pragma GCC unroll 4
    for (int v = 0; v < Vectors; ++v) {
      const Index at = column + v * kLanes;
      store(start ? sums[r][v] + load(start.row(row + r) + at, left) : sums[r][v], c.row(row + r) + at, left);
    }
  }
}

template <int Vectors, bool Ragged = false>
HWY_NOINLINE void multiply_columns(const Product& p, Index column) {
  constexpr int tall = 2 * Vectors > kWidestTile ? kTileRows : 8;
  Index row = 0;
  for (; row + tall <= p.c.rows; row += tall) multiply_tile<tall, Vectors, Ragged>(p, row, column);
  for (; row + 4 <= p.c.rows; row += 4) multiply_tile<4, Vectors, Ragged>(p, row, column);
  for (; row + 2 <= p.c.rows; row += 2) multiply_tile<2, Vectors, Ragged>(p, row, column);
  if (row < p.c.rows) multiply_tile<1, Vectors, Ragged>(p, row, column);
}

template <int Vectors>
void multiply_from(const Product& p, Index column) {
  for (; column + Vectors * kLanes <= p.c.columns; column += Vectors * kLanes) multiply_columns<Vectors>(p, column);
  if constexpr (Vectors > 1) {
    multiply_from<Vectors - 1>(p, column);
  } else if (column < p.c.columns) {
    multiply_columns<1, true>(p, column);
  }
}

void multiply_simd(const Factor& a, const Matrix& b, const Matrix& c, const Matrix& start, const float* bias) {
  multiply_from<kWidestTile>({a, b, c, start, bias}, 0);
}

// Interleaving rows (0, 2) and (1, 3), then the results likewise, transposes four rows of four.
HWY_INLINE void transpose_four(const float* from, Index from_stride, float* to, Index to_stride, float scale) {
  const hn::FixedTag<float, 4> four;
  const auto row = [&](int i) HWY_ATTR { return hn::LoadU(four, from + i * from_stride) * hn::Set(four, scale); };
  const auto a = row(0), b = row(1), c = row(2), d = row(3);
  const auto low_ac = hn::InterleaveLower(four, a, c), low_bd = hn::InterleaveLower(four, b, d);
  const auto high_ac = hn::InterleaveUpper(four, a, c), high_bd = hn::InterleaveUpper(four, b, d);
  hn::StoreU(hn::InterleaveLower(four, low_ac, low_bd), four, to);
  hn::StoreU(hn::InterleaveUpper(four, low_ac, low_bd), four, to + to_stride);
  hn::StoreU(hn::InterleaveLower(four, high_ac, high_bd), four, to + 2 * to_stride);
  hn::StoreU(hn::InterleaveUpper(four, high_ac, high_bd), four, to + 3 * to_stride);
}

void transpose_simd(Matrix from, Matrix to, float scale) {
  const Index whole_rows = from.rows / 4 * 4, whole_columns = from.columns / 4 * 4;
  constexpr Index kBand = 16;  // rows, which fill a cache line of `to` and are few enough to prefetch themselves
  for (Index band = 0; band < whole_rows; band += kBand) {
    for (Index j = 0; j < whole_columns; j += 4) {
      for (Index i = band; i < std::min(band + kBand, whole_rows); i += 4) {
        transpose_four(from.row(i) + j, from.stride, to.row(j) + i, to.stride, scale);
      }
    }
  }
  for (Index j = 0; j < from.columns; ++j) {
    for (Index i = j < whole_columns ? whole_rows : 0; i < to.columns; ++i) {
      to.row(j)[i] = i < from.rows ? scale * from.row(i)[j] : 0;
    }
  }
}

}  // namespace muslin::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace muslin::kernels {

HWY_EXPORT(multiply_simd);
HWY_EXPORT(transpose_simd);

void multiply(const Factor& a, const Matrix& b, const Matrix& c, const Matrix& start, const float* bias) {
  HWY_DYNAMIC_DISPATCH(multiply_simd)(a, b, c, start, bias);
}

void transpose(const Matrix& from, const Matrix& to, float scale) {
  HWY_DYNAMIC_DISPATCH(transpose_simd)(from, to, scale);
}

}  // namespace muslin::kernels
#endif
