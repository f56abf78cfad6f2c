// Vector helpers. Highway includes this once for each instruction set.
#if defined(MUSLIN_NETWORK_SIMD_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef MUSLIN_NETWORK_SIMD_INL
#undef MUSLIN_NETWORK_SIMD_INL
#else
#define MUSLIN_NETWORK_SIMD_INL
#endif

#include <hwy/highway.h>

#include <numbers>

#include "muslin/network/kernels/matrix.hpp"

HWY_BEFORE_NAMESPACE();
namespace muslin::kernels::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using Floats = hn::ScalableTag<float>;
using Vector = hn::Vec<Floats>;
constexpr Index kLanes = hn::MaxLanes(Floats());

HWY_INLINE Vector all(float value) { return hn::Set(Floats(), value); }
HWY_INLINE float sum(Vector v) { return hn::GetLane(hn::SumOfLanes(Floats(), v)); }

// `left` is how many floats remain in the row. Lanes past them read as zero and are not written.
HWY_INLINE Vector load(const float* from, Index left = kLanes) {
  return HWY_LIKELY(left >= kLanes) ? hn::LoadU(Floats(), from)
                                    : hn::MaskedLoad(hn::FirstN(Floats(), left), Floats(), from);
}

HWY_INLINE void store(Vector v, float* to, Index left = kLanes) {
  if (HWY_LIKELY(left >= kLanes)) {
    hn::StoreU(v, Floats(), to);
  } else {
    hn::BlendedStore(v, hn::FirstN(Floats(), left), Floats(), to);
  }
}

// e^x for x <= 0, as 2^n e^r with |r| <= ln(2) / 2. It is zero below e^-40, which keeps denormals out of what follows.
HWY_INLINE Vector exp_of_negative(Vector x) {
  const Vector shifter = all(0x1.8p23f);  // adding it rounds to a whole number, held in the low bits
  const Vector shifted = hn::MulAdd(x, all(std::numbers::log2e_v<float>), shifter);
  const Vector r = hn::NegMulAdd(shifted - shifter, all(std::numbers::ln2_v<float>), x);
  Vector series = hn::MulAdd(all(1.f / 720), r, all(1.f / 120));
  series = hn::MulAdd(series, r, all(1.f / 24));
  series = hn::MulAdd(series, r, all(1.f / 6));
  series = hn::MulAdd(series, r, all(1.f / 2));
  series = hn::MulAdd(series, r, all(1));
  series = hn::MulAdd(series, r, all(1));
  const hn::RebindToSigned<Floats> integers;
  const auto power = hn::ShiftLeft<23>(hn::BitCast(integers, shifted)) + hn::BitCast(integers, all(1));
  return hn::IfThenZeroElse(x < all(-40), series * hn::BitCast(Floats(), power));
}

}  // namespace muslin::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
