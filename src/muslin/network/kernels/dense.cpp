#include "muslin/network/kernels/dense.hpp"

#include <omp.h>

#include "muslin/network/kernels/product.hpp"

namespace muslin::kernels {
namespace {

// This many rows of a panel, 192 kB, stay in the second-level cache while a block of tokens streams past them.
constexpr Index kMaxDepth = 768;
constexpr Index kMaxBlockRows = Index{86} * kTileRows;
constexpr Index kMaxGradientRows = Index{32} * kTileRows, kTokensPerPass = 256;
// Rows farther apart than this crowd into a few of the cache's sets, and are worth copying together.
constexpr Index kLongestNearStride = 512;

Matrix panel_at(const Matrix& panels, Index inputs, Index panel) { return panels.row_block(panel * inputs, inputs); }

// Every thread gets as many blocks as the others, and a block is a whole number of the product's tiles.
Index rows_per_block(Index rows, Index most) {
  const Index threads = omp_get_max_threads();
  const Index blocks = threads * std::max<Index>(1, ceil_div(rows, threads * most));
  return std::max<Index>(4, ceil_div(rows, kTileRows * blocks)) * kTileRows;
}

Matrix copy_to_panel(const Matrix& from, float* panel) {
  const Matrix to{panel, from.rows, from.columns, kPanelWidth};
  for (Index i = 0; i < from.rows; ++i) std::copy_n(from.row(i), from.columns, to.row(i));
  return to;
}

void multiply_by_panel(const Matrix& x, const Matrix& panel, const float* bias, const Matrix& start,
                       const Matrix& out) {
  for (Index k = 0; k < x.columns; k += kMaxDepth) {
    multiply(plain(x.column_block(k, kMaxDepth)), panel.row_block(k, kMaxDepth), out, k == 0 ? start : out,
             k == 0 ? bias : nullptr);
  }
}

void dense_block(const Matrix& x, const Matrix& panels, const float* bias, Activation f, const Matrix& residual,
                 const Matrix& sums, const Matrix& out) {
  alignas(64) float scratch[2][kMaxBlockRows * kPanelWidth];
  const Index panels_per_half = ceil_div(out.columns, kPanelWidth);
  for (Index panel = 0; panel < panels_per_half; ++panel) {
    const Index column = panel * kPanelWidth;
    const Matrix tile = out.column_block(column, kPanelWidth);
    const Matrix tile_residual = residual.column_block(column, kPanelWidth);
    const auto compute_half = [&](Index half, const Matrix& start, const Matrix& into) {
      multiply_by_panel(x, panel_at(panels, x.columns, half * panels_per_half + panel),
                        bias ? bias + half * out.columns + column : nullptr, start, into);
      return into;
    };
    const auto sums_of_half = [&](Index half) {
      return compute_half(half, {},
                          sums ? sums.column_block(half * out.columns + column, tile.columns)
                               : Matrix{scratch[half], tile.rows, tile.columns, kPanelWidth});
    };
    if (f == Activation::none) {
      compute_half(0, tile_residual, tile);
    } else if (is_gated(f)) {
      activate(f, sums_of_half(1), sums_of_half(0), tile_residual, tile);
    } else {
      activate(f, sums_of_half(0), {}, tile_residual, tile);
    }
  }
}

// out = left^T right + start, for at most [kTokensPerPass, kMaxGradientRows] on the left.
void multiply_transpose(const Matrix& left, const Matrix& right, const Matrix& out, const Matrix& start) {
  if (std::max(left.stride, right.stride) <= kLongestNearStride) return multiply(transposed(left), right, out, start);
  constexpr Index kStride = kTokensPerPass + 16;  // no power of two
  alignas(64) float scratch[kMaxGradientRows * kStride], panel[kTokensPerPass * kPanelWidth];
  const Matrix flipped{scratch, left.columns, left.rows, kStride};
  transpose(left, flipped);
  for (Index column = 0; column < right.columns; column += kPanelWidth) {
    const auto part = [&](const Matrix& m) { return m.column_block(column, kPanelWidth); };
    multiply(plain(flipped), copy_to_panel(part(right), panel), part(out), part(start));
  }
}

}  // namespace

Index panel_count(Index outputs, Activation f) {
  return is_gated(f) ? 2 * ceil_div(outputs / 2, kPanelWidth) : ceil_div(outputs, kPanelWidth);
}

void pack(const Matrix& weight, Activation f, const Matrix& panels) {
  const Index half_rows = is_gated(f) ? weight.rows / 2 : weight.rows;
  const Index panels_per_half = ceil_div(half_rows, kPanelWidth);
  for_each_block(panel_count(weight.rows, f), 1, [&](Index panel) {
    const Matrix half = weight.row_block(panel / panels_per_half * half_rows, half_rows);
    transpose(half.row_block(panel % panels_per_half * kPanelWidth, kPanelWidth),
              panel_at(panels, weight.columns, panel));
  });
}

void pack_transpose(const Matrix& weight, const Matrix& panels) {
  for_each_block(weight.columns, kPanelWidth, [&](Index column) {
    copy_to_panel(weight.column_block(column, kPanelWidth), panel_at(panels, weight.rows, column / kPanelWidth).data);
  });
}

void dense(const Matrix& x, const Matrix& panels, const float* bias, Activation f, const Matrix& residual,
           const Matrix& sums, const Matrix& out) {
  const Index rows = rows_per_block(x.rows, kMaxBlockRows);
  for_each_block(x.rows, rows, [&](Index first) {
    dense_block(x.row_block(first, rows), panels, bias, f, residual.row_block(first, rows), sums.row_block(first, rows),
                out.row_block(first, rows));
  });
}

void dense_parameter_gradients(const Matrix& x, const Matrix& sums_gradient, const Matrix& weight_gradient,
                               const Matrix& bias_gradient) {
  const Index outputs = rows_per_block(weight_gradient.rows, kMaxGradientRows);
  static constexpr float one = 1;
  for_each_block(weight_gradient.rows, outputs, [&](Index output) {
    const Matrix weights = weight_gradient.row_block(output, outputs);
    const Matrix biases = bias_gradient.column_block(output, outputs);
    for (Index token = 0; token < x.rows; token += kTokensPerPass) {
      const Matrix gradient = sums_gradient.row_block(token, kTokensPerPass).column_block(output, outputs);
      if (biases) multiply({&one, 0, 0}, gradient, biases, token > 0 ? biases : Matrix{});
      multiply_transpose(gradient, x.row_block(token, kTokensPerPass), weights, token > 0 ? weights : Matrix{});
    }
  });
}

}  // namespace muslin::kernels
