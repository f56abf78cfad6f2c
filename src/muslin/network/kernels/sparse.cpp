#include "muslin/network/kernels/sparse.hpp"

#include <numeric>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "muslin/network/kernels/sparse.cpp"
#include <hwy/foreach_target.h>

#include "muslin/network/kernels/simd-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace muslin::kernels::HWY_NAMESPACE {

template <int Vectors>
HWY_INLINE void combine_rows(const int* indices, const float* values, int count, const Matrix& x, Index column,
                             const float* start, float* out) {
  const Index left = Vectors > 1 ? kLanes : x.columns - column;
  Vector sums[Vectors];
  for (int v = 0; v < Vectors; ++v) sums[v] = start ? load(start + column + v * kLanes, left) : all(0);
  for (int k = 0; k < count; ++k) {
    const float* row = x.row(indices[k]) + column;
    for (int v = 0; v < Vectors; ++v) sums[v] = hn::MulAdd(all(values[k]), load(row + v * kLanes, left), sums[v]);
  }
  for (int v = 0; v < Vectors; ++v) store(sums[v], out + column + v * kLanes, left);
}

void sparse_multiply_simd(const SparseMatrix& a, Index first_row, Matrix x, Matrix start, Matrix out) {
  for (Index i = 0; i < out.rows; ++i) {
    const int first = a.offsets[first_row + i], count = a.offsets[first_row + i + 1] - first;
    const int* indices = a.indices.data() + first;
    const float* values = a.values.data() + first;
    const float* start_row = start ? start.row(i) : nullptr;
    Index j = 0;
    for (; j + 4 * kLanes <= x.columns; j += 4 * kLanes)
      combine_rows<4>(indices, values, count, x, j, start_row, out.row(i));
    for (; j < x.columns; j += kLanes) combine_rows<1>(indices, values, count, x, j, start_row, out.row(i));
  }
}

}  // namespace muslin::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace muslin::kernels {

HWY_EXPORT(sparse_multiply_simd);

SparseMatrix SparseMatrix::averaging(std::vector<int> offsets, std::vector<int> members, Index columns) {
  SparseMatrix mean{columns, std::move(offsets), std::move(members), {}};
  for (Index i = 0; i < mean.rows(); ++i) {
    const int count = mean.offsets[i + 1] - mean.offsets[i];
    if (count > 0) mean.values.insert(mean.values.end(), count, 1 / static_cast<float>(count));
  }
  return mean;
}

SparseMatrix SparseMatrix::transpose() const {
  SparseMatrix flipped{rows(), std::vector<int>(columns + 1), indices, values};
  for (int column : indices) ++flipped.offsets[column + 1];
  std::partial_sum(flipped.offsets.begin(), flipped.offsets.end(), flipped.offsets.begin());
  std::vector<int> next = flipped.offsets;
  for (int row = 0; row < rows(); ++row) {
    for (int k = offsets[row]; k < offsets[row + 1]; ++k) {
      const int slot = next[indices[k]]++;
      flipped.indices[slot] = row;
      flipped.values[slot] = values[k];
    }
  }
  return flipped;
}

void sparse_multiply(const SparseMatrix& a, const Matrix& x, const Matrix& start, Activation f, const Matrix& residual,
                     const Matrix& sums, const Matrix& out) {
  constexpr Index rows = 16;
  for_each_block(out.rows, rows, [&](Index first) {
    const auto block = [&](const Matrix& m) { return m.row_block(first, rows); };
    const Matrix block_sums = block(sums ? sums : out);
    HWY_DYNAMIC_DISPATCH(sparse_multiply_simd)(a, first, x, block(start), block_sums);
    if (f != Activation::none || residual || sums) activate(f, block_sums, {}, block(residual), block(out));
  });
}

}  // namespace muslin::kernels
#endif
