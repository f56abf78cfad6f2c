#include "muslin/network/kernels/quantise.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "muslin/network/kernels/quantise.cpp"
#include <hwy/foreach_target.h>

#include "muslin/network/kernels/simd-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace muslin::kernels::HWY_NAMESPACE {

void quantise_row(const float* x, const float* centre, Index count, uint8_t* codes, float* grid) {
  const auto centred = [=](Index j) HWY_ATTR { return load(x + j, count - j) - load(centre + j, count - j); };
  Vector lows = all(0), highs = all(0);  // the range includes zero, as do the lanes past the row's end
  for (Index j = 0; j < count; j += kLanes) {
    lows = hn::Min(lows, centred(j));
    highs = hn::Max(highs, centred(j));
  }
  const float low = hn::GetLane(hn::MinOfLanes(Floats(), lows)), high = hn::GetLane(hn::MaxOfLanes(Floats(), highs));
  const float step = std::max((high - low) / 255, 1e-30f);
  grid[0] = low;
  grid[1] = step;

  const hn::Rebind<uint8_t, Floats> bytes;
  for (Index j = 0; j < count; j += kLanes) {
    const auto code = hn::DemoteTo(bytes, hn::NearestInt((centred(j) - all(low)) * all(1 / step)));
    if (j + kLanes <= count) {
      hn::StoreU(code, bytes, codes + j);
    } else {
      uint8_t last[kLanes];
      hn::StoreU(code, bytes, last);
      std::copy_n(last, count - j, codes + j);
    }
  }
}

void rescale_row(float* products, Index count, const float* grid, const float* weight_row_sums, const float* bias) {
  const Vector low = all(grid[0]), step = all(grid[1]);
  for (Index j = 0, left = count; left > 0; j += kLanes, left -= kLanes) {
    const Vector offset = hn::MulAdd(low, load(weight_row_sums + j, left), load(bias + j, left));
    store(hn::MulAdd(step, load(products + j, left), offset), products + j, left);
  }
}

}  // namespace muslin::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace muslin::kernels {

HWY_EXPORT(quantise_row);
HWY_EXPORT(rescale_row);

void quantise_rows(const Matrix& x, const float* centre, uint8_t* codes, const Matrix& grids) {
  for_each_block(x.rows, 1, [&](Index i) {
    HWY_DYNAMIC_DISPATCH(quantise_row)(x.row(i), centre, x.columns, codes + i * x.columns, grids.row(i));
  });
}

void finish_quantised(const Matrix& products, const Matrix& grids, const float* weight_row_sums, const float* bias,
                      Activation f, const Matrix& residual, const Matrix& out) {
  for_each_block(out.rows, 1, [&](Index i) {
    const Matrix sums = products.row_block(i, 1);
    HWY_DYNAMIC_DISPATCH(rescale_row)(sums.data, sums.columns, grids.row(i), weight_row_sums, bias);
    activate(f, sums.column_block(sums.columns - out.columns, out.columns), is_gated(f) ? sums : Matrix{},
             residual.row_block(i, 1), out.row_block(i, 1));
  });
}

}  // namespace muslin::kernels
#endif
