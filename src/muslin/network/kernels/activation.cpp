#include "muslin/network/kernels/activation.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "muslin/network/kernels/activation.cpp"
#include <hwy/foreach_target.h>

#include "muslin/network/kernels/simd-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace muslin::kernels::HWY_NAMESPACE {

// Both functions are x times a cumulative distribution: the normal for GELU, the logistic for SiLU.
struct Distribution {
  Vector cumulative, density;
};

// Abramowitz and Stegun 26.2.17, good to 7.5e-8.
HWY_INLINE Distribution normal(Vector x) {
  const Vector density = all(0.3989422804f) * exp_of_negative(all(-0.5f) * x * x);
  const Vector t = all(1) / hn::MulAdd(all(0.2316419f), hn::Abs(x), all(1));
  Vector series = hn::MulAdd(all(1.330274429f), t, all(-1.821255978f));
  series = hn::MulAdd(series, t, all(1.781477937f));
  series = hn::MulAdd(series, t, all(-0.356563782f));
  series = hn::MulAdd(series, t, all(0.319381530f));
  const Vector tail = density * t * series;
  return {hn::IfThenElse(x < all(0), tail, all(1) - tail), density};
}

HWY_INLINE Distribution logistic(Vector x) {
  const Vector odds = exp_of_negative(hn::Neg(hn::Abs(x)));
  const Vector bulk = all(1) / (all(1) + odds), tail = odds * bulk;
  return {hn::IfThenElse(x < all(0), tail, bulk), tail * bulk};
}

HWY_INLINE Distribution distribution(Activation f, Vector x) {
  return f == Activation::gated_silu ? logistic(x) : normal(x);
}

void activate_simd(Activation f, Matrix x, Matrix value, Matrix residual, Matrix out) {
  for (Index i = 0; i < out.rows; ++i) {
    for (Index j = 0, left = out.columns; left > 0; j += kLanes, left -= kLanes) {
      Vector y = load(x.row(i) + j, left);
      if (f != Activation::none) y *= distribution(f, y).cumulative;
      if (value) y *= load(value.row(i) + j, left);
      if (residual) y += load(residual.row(i) + j, left);
      store(y, out.row(i) + j, left);
    }
  }
}

void activate_backward_simd(Activation f, Matrix input, Matrix out_gradient, Matrix input_gradient) {
  const Index gate = is_gated(f) ? out_gradient.columns : 0;
  for (Index i = 0; i < input.rows; ++i) {
    for (Index j = 0, left = out_gradient.columns; left > 0; j += kLanes, left -= kLanes) {
      const Vector x = load(input.row(i) + gate + j, left);
      const auto [cumulative, density] = distribution(f, x);
      Vector gradient = load(out_gradient.row(i) + j, left);
      if (is_gated(f)) {
        store(gradient * x * cumulative, input_gradient.row(i) + j, left);
        gradient *= load(input.row(i) + j, left);
      }
      store(gradient * hn::MulAdd(x, density, cumulative), input_gradient.row(i) + gate + j, left);
    }
  }
}

}  // namespace muslin::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace muslin::kernels {

HWY_EXPORT(activate_simd);
HWY_EXPORT(activate_backward_simd);

void activate(Activation f, const Matrix& x, const Matrix& value, const Matrix& residual, const Matrix& out) {
  HWY_DYNAMIC_DISPATCH(activate_simd)(f, x, value, residual, out);
}

void activate_backward(Activation f, const Matrix& input, const Matrix& out_gradient, const Matrix& input_gradient) {
  constexpr Index rows = 64;
  for_each_block(input.rows, rows, [&](Index first) {
    HWY_DYNAMIC_DISPATCH(activate_backward_simd)
    (f, input.row_block(first, rows), out_gradient.row_block(first, rows), input_gradient.row_block(first, rows));
  });
}

}  // namespace muslin::kernels
#endif
