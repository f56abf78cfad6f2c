#include "muslin/physics/dense_front.hpp"

#include <cmath>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "muslin/physics/dense_front.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace muslin::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
constexpr hn::CappedTag<double, 8> kDoubles;
constexpr int kLanes = hn::MaxLanes(kDoubles);
using Doubles = hn::Vec<hn::CappedTag<double, 8>>;

// As many registers down a tile as leaves room for six columns of sums.
constexpr int kTall = kLanes == 8 ? 4 : 2;

struct Strided {
  double* at;
  std::ptrdiff_t stride;

  double* operator()(int row, int column) const { return at + row + column * stride; }
};

// Lanes past the end of a column belong to the next one.
HWY_INLINE void store_first(Doubles value, int count, double* to) {
  if (count >= kLanes) {
    hn::StoreU(value, kDoubles, to);
  } else {
    hn::BlendedStore(value, hn::FirstN(kDoubles, count), kDoubles, to);
  }
}

// out = (kAdd ? out : 0) - a[row.., :depth] a[column.., :depth]^T on one tile of Tall registers by Wide columns.
template <int Tall, int Wide, bool kAdd>
HWY_INLINE void product_tile(Strided a, int row, int column, int rows, int depth, Strided out) {
  Doubles sum[Wide][Tall];
  for (int j = 0; j < Wide; ++j) {
    for (int i = 0; i < Tall; ++i)
      sum[j][i] = kAdd ? hn::LoadU(kDoubles, out(row + i * kLanes, column + j)) : hn::Zero(kDoubles);
  }
  for (int k = 0; k < depth; ++k) {
    Doubles left[Tall];
    for (int i = 0; i < Tall; ++i) left[i] = hn::LoadU(kDoubles, a(row + i * kLanes, k));
    for (int j = 0; j < Wide; ++j) {
      const Doubles right = hn::Set(kDoubles, *a(column + j, k));
      for (int i = 0; i < Tall; ++i) sum[j][i] = hn::NegMulAdd(left[i], right, sum[j][i]);
    }
  }
#pragma GCC unroll 6
  for (int j = 0; j < Wide; ++j) {
    for (int i = 0; i + 1 < Tall; ++i) hn::StoreU(sum[j][i], kDoubles, out(row + i * kLanes, column + j));
    const int last = row + (Tall - 1) * kLanes;
    store_first(sum[j][Tall - 1], rows - last, out(last, column + j));
  }
}

// The same for Wide whole columns, from the diagonal down.
template <int Wide, bool kAdd>
HWY_INLINE void product_columns(Strided a, int column, int rows, int depth, Strided out) {
  int row = column;
  for (; rows - row > (kTall - 1) * kLanes; row += kTall * kLanes)
    product_tile<kTall, Wide, kAdd>(a, row, column, rows, depth, out);
  if (rows - row > 2 * kLanes) {
    product_tile<3, Wide, kAdd>(a, row, column, rows, depth, out);
  } else if (rows - row > kLanes) {
    product_tile<2, Wide, kAdd>(a, row, column, rows, depth, out);
  } else if (rows > row) {
    product_tile<1, Wide, kAdd>(a, row, column, rows, depth, out);
  }
}

// Finishes Wide columns, given the finished ones to their left.
template <int Wide>
HWY_INLINE bool factor_columns(Strided panel, int column, int rows) {
  product_columns<Wide, true>(panel, column, rows, column, panel);
  double corner[Wide][Wide];
#pragma GCC unroll 6
  for (int j = 0; j < Wide; ++j) {
    for (int i = j; i < Wide; ++i) {
      double value = *panel(column + i, column + j);
      for (int k = 0; k < j; ++k) value -= corner[i][k] * corner[j][k];
      if (i == j && !(value > 0)) return false;
      corner[i][j] = i == j ? 1 / std::sqrt(value) : value * corner[j][j];
    }
  }
  for (int row = column + Wide; row < rows; row += kLanes) {
    Doubles solved[Wide];
    for (int j = 0; j < Wide; ++j) solved[j] = hn::LoadU(kDoubles, panel(row, column + j));
#pragma GCC unroll 6
    for (int j = 0; j < Wide; ++j) {
      for (int k = 0; k < j; ++k) solved[j] = hn::NegMulAdd(solved[k], hn::Set(kDoubles, corner[j][k]), solved[j]);
      solved[j] = solved[j] * hn::Set(kDoubles, corner[j][j]);
      store_first(solved[j], rows - row, panel(row, column + j));
    }
  }
  for (int j = 0; j < Wide; ++j) {
    for (int i = j; i < Wide; ++i) *panel(column + i, column + j) = corner[i][j];
  }
  return true;
}

}  // namespace

bool factor(double* panel, int rows, int width, double* update) {
  const Strided columns{panel, rows};
  int column = 0;
  for (; column + 6 <= width; column += 6) {
    if (!factor_columns<6>(columns, column, rows)) return false;
  }
  if (column < width && !factor_columns<3>(columns, column, rows)) return false;

  const int side = rows - width;
  const Strided rectangle{panel + width, rows};
  for (column = 0; column + 6 <= side; column += 6)
    product_columns<6, false>(rectangle, column, side, width, {update, side});
  if (column < side) product_columns<3, false>(rectangle, column, side, width, {update, side});
  return true;
}

void forward(const double* panel, int rows, int width, double* x) {
  for (int j = 0; j < width; j += 3) {
    const double* a = panel + static_cast<std::ptrdiff_t>(j) * rows;
    const double* b = a + rows;
    const double* c = b + rows;
    x[j] *= a[j];
    x[j + 1] = (x[j + 1] - a[j + 1] * x[j]) * b[j + 1];
    x[j + 2] = (x[j + 2] - a[j + 2] * x[j] - b[j + 2] * x[j + 1]) * c[j + 2];
    const Doubles xa = hn::Set(kDoubles, x[j]);
    const Doubles xb = hn::Set(kDoubles, x[j + 1]);
    const Doubles xc = hn::Set(kDoubles, x[j + 2]);
    for (int i = j + 3; i < rows; i += kLanes) {
      const Doubles sum =
          hn::LoadU(kDoubles, a + i) * xa + hn::LoadU(kDoubles, b + i) * xb + hn::LoadU(kDoubles, c + i) * xc;
      hn::StoreU(hn::LoadU(kDoubles, x + i) - sum, kDoubles, x + i);
    }
  }
}

void backward(const double* panel, int rows, int width, double* x) {
  for (int j = width - 3; j >= 0; j -= 3) {
    const double* a = panel + static_cast<std::ptrdiff_t>(j) * rows;
    const double* b = a + rows;
    const double* c = b + rows;
    Doubles sum_a = hn::Zero(kDoubles);
    Doubles sum_b = sum_a;
    Doubles sum_c = sum_a;
    for (int i = j + 3; i < rows; i += kLanes) {
      const auto within = hn::FirstN(kDoubles, rows - i);
      const auto load = [&](const double* from) { return hn::IfThenElseZero(within, hn::LoadU(kDoubles, from + i)); };
      const Doubles known = load(x);
      sum_a = hn::MulAdd(load(a), known, sum_a);
      sum_b = hn::MulAdd(load(b), known, sum_b);
      sum_c = hn::MulAdd(load(c), known, sum_c);
    }
    const auto total = [](Doubles sum) { return hn::GetLane(hn::SumOfLanes(kDoubles, sum)); };
    x[j + 2] = (x[j + 2] - total(sum_c)) * c[j + 2];
    x[j + 1] = (x[j + 1] - total(sum_b) - b[j + 2] * x[j + 2]) * b[j + 1];
    x[j] = (x[j] - total(sum_a) - a[j + 1] * x[j + 1] - a[j + 2] * x[j + 2]) * a[j];
  }
}

}  // namespace muslin::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace muslin {

HWY_EXPORT(factor);
HWY_EXPORT(forward);
HWY_EXPORT(backward);

bool factor_front(double* panel, int rows, int width, double* update) {
  return HWY_DYNAMIC_DISPATCH(factor)(panel, rows, width, update);
}

void solve_front_forward(const double* panel, int rows, int width, double* x) {
  HWY_DYNAMIC_DISPATCH(forward)(panel, rows, width, x);
}

void solve_front_backward(const double* panel, int rows, int width, double* x) {
  HWY_DYNAMIC_DISPATCH(backward)(panel, rows, width, x);
}

}  // namespace muslin
#endif
