#include <numbers>

#include "muslin/physics/relax/elasticity.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "muslin/physics/relax/projections.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "muslin/mesh/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace muslin::HWY_NAMESPACE {
namespace {

// One corner of a register's worth of terms, as whole points: lane l's is in block l / 4 of row l % 4.
struct Rows {
  Floats row[4];
};

template <class Tag>
HWY_INLINE hn::Vec<Tag> gather_row(Tag tag, const float* points, const int32_t* slots) {
  if constexpr (hn::MaxLanes(Tag()) == 4) {
    return hn::Load(tag, points + 4L * *slots);
  } else {
    constexpr hn::Half<Tag> half;
    return hn::Combine(tag, gather_row(half, points, slots + hn::MaxLanes(half)), gather_row(half, points, slots));
  }
}

template <class Tag>
HWY_INLINE void scatter_row(Tag tag, hn::Vec<Tag> row, float* points, const int32_t* slots) {
  if constexpr (hn::MaxLanes(Tag()) == 4) {
    hn::Store(row, tag, points + 4L * *slots);
  } else {
    constexpr hn::Half<Tag> half;
    scatter_row(half, hn::LowerHalf(half, row), points, slots);
    scatter_row(half, hn::UpperHalf(half, row), points, slots + hn::MaxLanes(half));
  }
}

template <class Row>
HWY_INLINE Rows each_row(const Row& row) {
  return {{row(0), row(1), row(2), row(3)}};
}

HWY_INLINE Rows gather(const float* points, const int32_t* slots) {
  return each_row([&](int i) HWY_ATTR { return gather_row(kFloats, points, slots + i); });
}

// Transposes each 4 x 4 block.
HWY_INLINE Rows transposed(const Rows& in) {
  constexpr hn::Repartition<double, decltype(kFloats)> pairs;
  const auto low = [&](Floats a, Floats b) HWY_ATTR { return hn::BitCast(pairs, hn::InterleaveLower(kFloats, a, b)); };
  const auto high = [&](Floats a, Floats b) HWY_ATTR { return hn::BitCast(pairs, hn::InterleaveUpper(kFloats, a, b)); };
  const auto low01 = low(in.row[0], in.row[1]), low23 = low(in.row[2], in.row[3]);
  const auto high01 = high(in.row[0], in.row[1]), high23 = high(in.row[2], in.row[3]);
  return {{hn::BitCast(kFloats, hn::InterleaveLower(pairs, low01, low23)),
           hn::BitCast(kFloats, hn::InterleaveUpper(pairs, low01, low23)),
           hn::BitCast(kFloats, hn::InterleaveLower(pairs, high01, high23)),
           hn::BitCast(kFloats, hn::InterleaveUpper(pairs, high01, high23))}};
}

HWY_INLINE Vectors from_to(const Rows& from, const Rows& to) {
  const Rows axes = transposed(each_row([&](int i) HWY_ATTR { return to.row[i] - from.row[i]; }));
  return {axes.row[0], axes.row[1], axes.row[2]};
}

HWY_INLINE Rows as_rows(const Vectors& v) { return transposed({{v.x, v.y, v.z, splat(0)}}); }

HWY_INLINE void push_row(Floats point, Floats impulse, float* points, const int32_t* slots) {
  scatter_row(kFloats, hn::MulAdd(hn::Broadcast<3>(point), impulse, point), points, slots);
}

HWY_INLINE void push(const Rows& corner, const Rows& impulse, float* points, const int32_t* slots) {
  push_row(corner.row[0], impulse.row[0], points, slots);
  push_row(corner.row[1], impulse.row[1], points, slots + 1);
  push_row(corner.row[2], impulse.row[2], points, slots + 2);
  push_row(corner.row[3], impulse.row[3], points, slots + 3);
}

HWY_INLINE Vectors mixed(const Vectors& a, Floats of_a, const Vectors& b, Floats of_b) {
  return {hn::MulAdd(a.x, of_a, b.x * of_b), hn::MulAdd(a.y, of_a, b.y * of_b), hn::MulAdd(a.z, of_a, b.z * of_b)};
}

// These two are good to four figures, which only ever scale a correction.
HWY_INLINE Floats inverse(Floats x) { return hn::ApproximateReciprocal(x + splat(kTiny)); }
HWY_INLINE Floats inverse_root(Floats x) { return hn::ApproximateReciprocalSqrt(x + splat(kTiny)); }

HWY_INLINE Floats carried_on(const float* multiplier, float* last, float momentum) {
  const Floats now = load(multiplier);
  const Floats next = hn::MulAdd(splat(momentum), now - load(last), now);
  hn::Store(now, kFloats, last);
  return next;
}

struct Thread {
  Vectors direction;
  Floats unmet;  // its strain, less the strain at which the stiffening thread would pull as hard as it does
};

HWY_INLINE Thread thread_of(const Vectors& f, Floats linear_strain, Floats most_unmet) {
  const Floats squared = dot(f, f), per_length = inverse_root(squared);
  const Floats strain = (squared - splat(1)) * inverse(hn::MulAdd(squared, per_length, splat(1)));
  const Floats stiffening = hn::MulAdd(hn::ZeroIfNegative(linear_strain), splat(6 * kStiffening), splat(1));
  const Floats softness = inverse(hn::MulAdd(stiffening * splat(0.5F), inverse_root(stiffening), splat(0.5F)));
  return {f * per_length, hn::Min(hn::NegMulAdd(linear_strain, softness, strain), most_unmet)};
}

template <bool kCarries>
HWY_INLINE Floats project_face(FaceBatch& batch, size_t lane, float* points, float momentum) {
  const auto at = [lane](const float* row) HWY_ATTR { return load(row + lane); };
  const auto multiplier = [&](int i) HWY_ATTR {
    return kCarries ? carried_on(batch.multipliers[i] + lane, batch.last_multipliers[i] + lane, momentum)
                    : at(batch.multipliers[i]);
  };
  const Rows a = gather(points, batch.slots[0] + lane), b = gather(points, batch.slots[1] + lane),
             c = gather(points, batch.slots[2] + lane);
  const Vectors ab = from_to(a, b), ac = from_to(a, c);
  const Floats b_warp = at(batch.along[0][0]), b_weft = at(batch.along[0][1]);
  const Floats c_warp = at(batch.along[1][0]), c_weft = at(batch.along[1][1]);

  const Floats held[3] = {multiplier(0), multiplier(1), multiplier(2)};
  const Thread warp =
      thread_of(mixed(ab, b_warp, ac, c_warp), held[0] * at(batch.stretch_compliance), at(batch.most_unmet));
  const Thread weft =
      thread_of(mixed(ab, b_weft, ac, c_weft), held[1] * at(batch.stretch_compliance), at(batch.most_unmet));
  const Floats skew = hn::NegMulAdd(held[2], at(batch.shear_compliance), dot(warp.direction, weft.direction));
  const auto gained = [&](int i, int of_warp, int of_weft, int of_skew) HWY_ATTR {
    const Floats more = dot({at(batch.gain[of_warp]), at(batch.gain[of_weft]), at(batch.gain[of_skew])},
                            {warp.unmet, weft.unmet, skew});
    hn::Store(held[i] + more, kFloats, batch.multipliers[i] + lane);
    return more;
  };
  const Floats more_warp = gained(0, 0, 1, 2), more_weft = gained(1, 1, 3, 4), more_skew = gained(2, 2, 4, 5);

  const Vectors by_warp = mixed(warp.direction, more_warp, weft.direction, more_skew);
  const Vectors by_weft = mixed(weft.direction, more_weft, warp.direction, more_skew);
  const Rows on_b = as_rows(mixed(by_warp, hn::Neg(b_warp), by_weft, hn::Neg(b_weft)));
  const Rows on_c = as_rows(mixed(by_warp, hn::Neg(c_warp), by_weft, hn::Neg(c_weft)));
  push(a, each_row([&](int i) HWY_ATTR { return hn::Neg(on_b.row[i]) - on_c.row[i]; }), points, batch.slots[0] + lane);
  push(b, on_b, points, batch.slots[1] + lane);
  push(c, on_c, points, batch.slots[2] + lane);
  return dot({more_warp, more_weft, more_skew}, {warp.unmet, weft.unmet, skew});
}

// atan2, to 2e-4 of a radian.
HWY_INLINE Floats angle_of(Floats cosine, Floats sine) {
  const Floats x = hn::Abs(cosine), y = hn::Abs(sine);
  const Floats t = hn::Min(x, y) * inverse(hn::Max(x, y)), tt = t * t;
  Floats angle = hn::MulAdd(tt, splat(-0.0464965F), splat(0.159314F));
  angle = hn::MulAdd(hn::MulAdd(angle, tt, splat(-0.327623F)) * tt, t, t);
  angle = hn::IfThenElse(y > x, splat(std::numbers::pi_v<float> / 2) - angle, angle);
  return hn::CopySign(hn::IfThenElse(cosine < splat(0), splat(std::numbers::pi_v<float>) - angle, angle), sine);
}

// The angle and its gradient are those of bending.cpp.
HWY_INLINE void project_fold(FoldBatch& batch, size_t lane, float* points, float momentum) {
  const auto at = [lane](const float* row) HWY_ATTR { return load(row + lane); };
  const Rows a = gather(points, batch.slots[0] + lane), b = gather(points, batch.slots[1] + lane),
             c = gather(points, batch.slots[2] + lane), d = gather(points, batch.slots[3] + lane);
  const Vectors edge = from_to(a, b), left = from_to(a, c), right = from_to(a, d);
  const Vectors left_normal = cross(edge, left), right_normal = cross(right, edge);
  const Floats squared = dot(edge, edge), per_length = inverse_root(squared), backward = hn::Neg(squared) * per_length;
  const Floats cosine = dot(left_normal, right_normal), sine = backward * dot(left_normal, right);
  const Floats rest_cosine = at(batch.rest_angle[0]), rest_sine = at(batch.rest_angle[1]);
  const Floats angle =
      angle_of(hn::MulAdd(rest_cosine, cosine, rest_sine * sine), hn::MulSub(rest_cosine, sine, rest_sine * cosine));

  const Floats crushed = splat(1e-8F) * squared * squared;
  const Vectors by_c = left_normal * (backward * inverse(dot(left_normal, left_normal) + crushed));
  const Vectors by_d = right_normal * (backward * inverse(dot(right_normal, right_normal) + crushed));
  const Floats per_squared = hn::Neg(per_length) * per_length;
  const Vectors by_b = mixed(by_c, dot(left, edge) * per_squared, by_d, dot(right, edge) * per_squared);
  const Vectors against_a = by_b + by_c + by_d;
  const Floats mobility = at(batch.inverse_masses[0]) * dot(against_a, against_a) +
                          dot({at(batch.inverse_masses[1]), at(batch.inverse_masses[2]), at(batch.inverse_masses[3])},
                              {dot(by_b, by_b), dot(by_c, by_c), dot(by_d, by_d)});

  const Floats held = carried_on(batch.multiplier + lane, batch.last_multiplier + lane, momentum);
  // A turn is made along tangents, and a wide one would stretch the faces faster than they recover.
  const Floats widest = splat(0.3F) * inverse(mobility);
  const Floats less =
      hn::Clamp(hn::MulSub(held, at(batch.compliance), angle) * inverse(mobility + at(batch.compliance)),
                hn::Neg(widest), widest);
  hn::Store(held - less, kFloats, batch.multiplier + lane);
  const Rows on_b = as_rows(by_b * less), on_c = as_rows(by_c * less), on_d = as_rows(by_d * less);
  push(a, each_row([&](int i) HWY_ATTR { return hn::Neg(on_b.row[i]) - on_c.row[i] - on_d.row[i]; }), points,
       batch.slots[0] + lane);
  push(b, on_b, points, batch.slots[1] + lane);
  push(c, on_c, points, batch.slots[2] + lane);
  push(d, on_d, points, batch.slots[3] + lane);
}

// A big cloth's batches come from beyond the core's cache.
template <class Batch>
HWY_INLINE void fetch_ahead(std::span<Batch> batches, const Batch& now) {
  constexpr int kBatchesAhead = 5, kToSecondLevel = 2;
  const Batch& later = batches[std::min<size_t>(&now - batches.data() + kBatchesAhead, batches.size() - 1)];
  for (size_t line = 0; line < sizeof(Batch); line += 64)
    __builtin_prefetch(reinterpret_cast<const char*>(&later) + line, 0, kToSecondLevel);
}

}  // namespace

HWY_FLATTEN float project_face_batches(std::span<FaceBatch> batches, float* points, std::optional<float> momentum) {
  Floats work = splat(0);
  for (FaceBatch& batch : batches) {
    if (momentum) fetch_ahead(batches, batch);
    for (size_t lane = 0; lane < kBatchSize; lane += kLanes) {
      work +=
          momentum ? project_face<true>(batch, lane, points, *momentum) : project_face<false>(batch, lane, points, 0);
    }
  }
  return hn::GetLane(hn::SumOfLanes(kFloats, work));
}

HWY_FLATTEN void project_fold_batches(std::span<FoldBatch> batches, float* points, float momentum) {
  for (FoldBatch& batch : batches) {
    fetch_ahead(batches, batch);
    for (size_t lane = 0; lane < kBatchSize; lane += kLanes) project_fold(batch, lane, points, momentum);
  }
}

}  // namespace muslin::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace muslin {

HWY_EXPORT(project_face_batches);
HWY_EXPORT(project_fold_batches);

float Elasticity::project_faces(std::span<Point4> points, std::optional<float> momentum) {
  return HWY_DYNAMIC_DISPATCH(project_face_batches)(faces, points[0].data(), momentum);
}

void Elasticity::project_folds(std::span<Point4> points, float momentum) {
  HWY_DYNAMIC_DISPATCH(project_fold_batches)(folds, points[0].data(), momentum);
}

}  // namespace muslin
#endif
