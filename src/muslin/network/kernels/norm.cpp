#include "muslin/network/kernels/norm.hpp"

#include <cmath>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "muslin/network/kernels/norm.cpp"
#include <hwy/foreach_target.h>

#include "muslin/network/kernels/simd-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace muslin::kernels::HWY_NAMESPACE {

// Each pass covers every row before the next begins, so that the rows' long sums and roots overlap.
void layer_norm_simd(Matrix x, const float* gain, const float* bias, float epsilon, Matrix moments, Matrix out) {
  const float per_column = 1 / static_cast<float>(x.columns);
  for (Index i = 0; i < x.rows; ++i) {
    Vector total = all(0);
    for (Index j = 0; j < x.columns; j += kLanes) total += load(x.row(i) + j, x.columns - j);
    moments.row(i)[0] = sum(total) * per_column;
  }
  for (Index i = 0; i < x.rows; ++i) {
    Vector squares = all(0);
    for (Index j = 0, left = x.columns; left > 0; j += kLanes, left -= kLanes) {
      Vector centred = load(x.row(i) + j, left) - all(moments.row(i)[0]);
      if (left < kLanes) centred = hn::IfThenElseZero(hn::FirstN(Floats(), left), centred);
      squares = hn::MulAdd(centred, centred, squares);
    }
    moments.row(i)[1] = 1 / std::sqrt(sum(squares) * per_column + epsilon);
  }
  for (Index i = 0; i < x.rows; ++i) {
    const Vector mean = all(moments.row(i)[0]), scale = all(moments.row(i)[1]);
    for (Index j = 0, left = x.columns; left > 0; j += kLanes, left -= kLanes) {
      const Vector unit = (load(x.row(i) + j, left) - mean) * scale;
      store(hn::MulAdd(unit, load(gain + j, left), load(bias + j, left)), out.row(i) + j, left);
    }
  }
}

// With u the normalised row and g its gradient, that of x is (g - mean(g) - u mean(g u)) * scale.
void layer_norm_backward_simd(Matrix x, const float* gain, Matrix moments, Matrix out_gradient, Matrix x_gradient,
                              float* share) {
  const float per_column = 1 / static_cast<float>(x.columns);
  float mean_g[kNormBlockRows], mean_gu[kNormBlockRows];
  for (Index i = 0; i < x.rows; ++i) {
    const Vector mean = all(moments.row(i)[0]), scale = all(moments.row(i)[1]);
    Vector total_g = all(0), total_gu = all(0);
    for (Index j = 0, left = x.columns; left > 0; j += kLanes, left -= kLanes) {
      const Vector unit = (load(x.row(i) + j, left) - mean) * scale;
      const Vector incoming = load(out_gradient.row(i) + j, left), g = incoming * load(gain + j, left);
      total_g += g;
      total_gu = hn::MulAdd(g, unit, total_gu);
      store(hn::MulAdd(incoming, unit, load(share + j, left)), share + j, left);
      store(incoming + load(share + x.columns + j, left), share + x.columns + j, left);
    }
    mean_g[i] = sum(total_g) * per_column;
    mean_gu[i] = sum(total_gu) * per_column;
  }
  for (Index i = 0; i < x.rows; ++i) {
    const Vector mean = all(moments.row(i)[0]), scale = all(moments.row(i)[1]);
    for (Index j = 0, left = x.columns; left > 0; j += kLanes, left -= kLanes) {
      const Vector unit = (load(x.row(i) + j, left) - mean) * scale;
      const Vector centred = hn::MulSub(load(out_gradient.row(i) + j, left), load(gain + j, left), all(mean_g[i]));
      store(hn::NegMulAdd(unit, all(mean_gu[i]), centred) * scale, x_gradient.row(i) + j, left);
    }
  }
}

}  // namespace muslin::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace muslin::kernels {

HWY_EXPORT(layer_norm_simd);
HWY_EXPORT(layer_norm_backward_simd);

void layer_norm(const Matrix& x, const float* gain, const float* bias, float epsilon, const Matrix& moments,
                const Matrix& out) {
  for_each_block(x.rows, kNormBlockRows, [&](Index first) {
    const auto block = [&](const Matrix& m) { return m.row_block(first, kNormBlockRows); };
    HWY_DYNAMIC_DISPATCH(layer_norm_simd)(block(x), gain, bias, epsilon, block(moments), block(out));
  });
}

void layer_norm_backward(const Matrix& x, const float* gain, const Matrix& moments, const Matrix& out_gradient,
                         const Matrix& x_gradient, const Matrix& shares) {
  for_each_block(x.rows, kNormBlockRows, [&](Index first) {
    const auto block = [&](const Matrix& m) { return m.row_block(first, kNormBlockRows); };
    HWY_DYNAMIC_DISPATCH(layer_norm_backward_simd)
    (block(x), gain, block(moments), block(out_gradient), block(x_gradient), shares.row(first / kNormBlockRows));
  });
}

}  // namespace muslin::kernels
#endif
