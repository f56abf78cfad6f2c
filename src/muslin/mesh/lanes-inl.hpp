// Three-dimensional vectors across the lanes of a register. Highway includes this once for each instruction set.
#if defined(MUSLIN_MESH_LANES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef MUSLIN_MESH_LANES_INL
#undef MUSLIN_MESH_LANES_INL
#else
#define MUSLIN_MESH_LANES_INL
#endif

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace muslin::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::CappedTag<float, 16> kFloats;
constexpr hn::CappedTag<int32_t, 16> kInts;
constexpr size_t kLanes = hn::MaxLanes(kFloats);
constexpr float kTiny = 1e-30F;  // keeps a divisor from zero

using Floats = hn::Vec<hn::CappedTag<float, 16>>;
using Mask = hn::Mask<hn::CappedTag<float, 16>>;

HWY_INLINE Floats splat(float value) { return hn::Set(kFloats, value); }
HWY_INLINE Floats load(const float* from) { return hn::LoadU(kFloats, from); }
HWY_INLINE Floats clamp_to_unit(Floats value) { return hn::Min(hn::Max(value, splat(0)), splat(1)); }

HWY_INLINE uint32_t bits(Mask mask) {
  uint8_t bytes[8] = {};
  hn::StoreMaskBits(kFloats, mask, bytes);
  return bytes[0] | uint32_t{bytes[1]} << 8;
}

struct Vectors {
  Floats x, y, z;
};

HWY_INLINE Vectors operator+(const Vectors& a, const Vectors& b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
HWY_INLINE Vectors operator-(const Vectors& a, const Vectors& b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
HWY_INLINE Vectors operator*(const Vectors& a, Floats scale) { return {a.x * scale, a.y * scale, a.z * scale}; }

HWY_INLINE Floats dot(const Vectors& a, const Vectors& b) {
  return hn::MulAdd(a.x, b.x, hn::MulAdd(a.y, b.y, a.z * b.z));
}

HWY_INLINE Vectors cross(const Vectors& a, const Vectors& b) {
  return {hn::MulSub(a.y, b.z, a.z * b.y), hn::MulSub(a.z, b.x, a.x * b.z), hn::MulSub(a.x, b.y, a.y * b.x)};
}

HWY_INLINE Vectors select(Mask mask, const Vectors& yes, const Vectors& no) {
  return {hn::IfThenElse(mask, yes.x, no.x), hn::IfThenElse(mask, yes.y, no.y), hn::IfThenElse(mask, yes.z, no.z)};
}

}  // namespace muslin::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
