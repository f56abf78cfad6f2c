#include "muslin/network/kernels/attention.hpp"

#include <hwy/aligned_allocator.h>

#include <cmath>
#include <limits>
#include <vector>

#include "muslin/network/kernels/product.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "muslin/network/kernels/attention.cpp"
#include <hwy/foreach_target.h>

#include "muslin/network/kernels/simd-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace muslin::kernels::HWY_NAMESPACE {

// Scores are held as [keys, queries], so that a softmax runs down the lanes and never across them.
constexpr Index kTileQueries = 64, kTileKeys = 96;
constexpr Index kTileVectors = kTileQueries / kLanes;
constexpr Index kTilesPerTask = 8;  // these share one copy of each block of keys

struct Buffer : Matrix {
  Buffer(Index row_count, Index column_count) : storage(hwy::AllocateAligned<float>(row_count * column_count)) {
    static_cast<Matrix&>(*this) = {storage.get(), row_count, column_count, column_count};
  }
  hwy::AlignedFreeUniquePtr<float[]> storage;
};

// One head's columns of the operands.
struct HeadView {
  HeadView(const Attention& whole, Index head)
      : whole(whole),
        head(head),
        width(whole.queries.columns / whole.heads),
        scale(1 / std::sqrt(static_cast<float>(width))) {}

  Matrix first(const Matrix& m) const { return m.column_block(head * width, width); }
  Matrix second(const Matrix& m) const { return m.column_block((whole.heads + head) * width, width); }

  const Attention& whole;
  Index head, width;
  float scale;
};

// Up to kTileQueries queries, one to a lane.
struct QueryTile {
  explicit QueryTile(Index width) : scaled(width, kTileQueries) {}

  void read(const HeadView& view, Index first_query) {
    first = first_query;
    transpose(rows_of(view.first(view.whole.queries)), scaled, view.scale);
    if (view.whole.sharpness) transpose(rows_of(view.whole.query_sites), {sites[0], 4, kTileQueries, kTileQueries});
    std::fill_n(peak, kTileQueries, std::numeric_limits<float>::lowest());
    std::fill_n(total, kTileQueries, 0.f);
  }

  Matrix rows_of(const Matrix& m) const { return m.row_block(first, kTileQueries); }

  Index first = 0;
  Buffer scaled;  // [head width, queries]
  alignas(64) float sites[4][kTileQueries];
  alignas(64) float peak[kTileQueries], total[kTileQueries];  // the softmax so far: its top score, and sum below that
};

void compute_scores(const HeadView& view, const QueryTile& tile, const Matrix& keys, Index first_key, Matrix scores) {
  multiply(plain(keys), tile.scaled, scores);
  if (!view.whole.sharpness) return;
  const Vector sharpness = all(view.whole.sharpness[view.head]);
  const Matrix sites = view.whole.key_sites.row_block(first_key, keys.rows);
  for (Index q = 0; q < kTileQueries; q += kLanes) {
    const Vector x = load(tile.sites[0] + q), y = load(tile.sites[1] + q), z = load(tile.sites[2] + q);
    for (Index k = 0; k < scores.rows; ++k) {
      const float* site = sites.row(k);
      const Vector dx = x - all(site[0]), dy = y - all(site[1]), dz = z - all(site[2]);
      const Vector distance_squared = hn::MulAdd(dx, dx, hn::MulAdd(dy, dy, dz * dz));
      store(hn::NegMulAdd(sharpness, distance_squared, load(scores.row(k) + q) + all(site[3])), scores.row(k) + q);
    }
  }
}

// Turns scores into weights relative to the new peak; `decay` is what earlier weights must be multiplied by.
void extend_softmax(QueryTile& tile, Matrix scores, float* decay) {
  Vector peaks[kTileVectors];
  for (Index v = 0; v < kTileVectors; ++v) peaks[v] = load(tile.peak + v * kLanes);
  for (Index k = 0; k < scores.rows; ++k) {
    for (Index v = 0; v < kTileVectors; ++v) peaks[v] = hn::Max(peaks[v], load(scores.row(k) + v * kLanes));
  }
  for (Index v = 0, q = 0; v < kTileVectors; ++v, q += kLanes) {
    Vector total = all(0);
    for (Index k = 0; k < scores.rows; ++k) {
      const Vector weight = exp_of_negative(load(scores.row(k) + q) - peaks[v]);
      store(weight, scores.row(k) + q);
      total += weight;
    }
    const Vector factor = exp_of_negative(load(tile.peak + q) - peaks[v]);
    store(factor, decay + q);
    store(peaks[v], tile.peak + q);
    store(hn::MulAdd(factor, load(tile.total + q), total), tile.total + q);
  }
}

// to = from, with row i times factors[i] if those are given.
Matrix copy_rows(Matrix from, Matrix to, const float* factors = nullptr) {
  for (Index i = 0; i < from.rows; ++i) {
    const Vector factor = all(factors ? factors[i] : 1);
    for (Index j = 0, left = from.columns; left > 0; j += kLanes, left -= kLanes) {
      store(factor * load(from.row(i) + j, left), to.row(i) + j, left);
    }
  }
  return to.row_block(0, from.rows);
}

void attend_simd(const Attention& whole, Index head, Index first_query) {
  const HeadView view(whole, head);
  const Index query_count = std::min(kTilesPerTask * kTileQueries, whole.queries.rows - first_query);
  std::vector<QueryTile> tiles;
  tiles.reserve(kTilesPerTask);
  for (Index q = 0; q < query_count; q += kTileQueries) tiles.emplace_back(view.width).read(view, first_query + q);

  // A head's rows lie far apart and would share few cache sets, so the products read packed copies.
  const Buffer key_copy(kTileKeys, view.width), value_copy(kTileKeys, view.width), mixed(query_count, view.width);
  const Buffer score_buffer(kTileKeys, kTileQueries);
  alignas(64) float factors[kTileQueries];
  for (Index key = 0; key < whole.keys_values.rows; key += kTileKeys) {
    const Matrix block = whole.keys_values.row_block(key, kTileKeys);
    const Matrix keys = copy_rows(view.first(block), key_copy), values = copy_rows(view.second(block), value_copy);
    const Matrix scores = score_buffer.row_block(0, keys.rows);
    for (QueryTile& tile : tiles) {
      const Matrix sums = mixed.row_block(tile.first - first_query, kTileQueries);
      compute_scores(view, tile, keys, key, scores);
      extend_softmax(tile, scores, factors);
      multiply(transposed(scores), values, sums, key > 0 ? copy_rows(sums, sums, factors) : Matrix{});
    }
  }

  for (const QueryTile& tile : tiles) {
    const Matrix out = tile.rows_of(view.first(whole.out));
    for (Index q = 0; q < kTileQueries; q += kLanes) store(all(1) / load(tile.total + q), factors + q);
    copy_rows(mixed.row_block(tile.first - first_query, kTileQueries), out, factors);
    if (!whole.log_totals) continue;
    for (Index q = 0; q < out.rows; ++q)
      whole.log_totals.row(head)[tile.first + q] = tile.peak[q] + std::log(tile.total[q]);
  }
}

// With weights P and output O, the scores' gradient is P (dP - O . dO), where dP = V dO^T.
void attend_backward_simd(const Attention& whole, Index head, const Matrix& out_gradient, const Matrix& query_gradient,
                          const Matrix& key_value_gradient) {
  const HeadView view(whole, head);
  QueryTile tile(view.width);
  const Buffer incoming_by_lane(view.width, kTileQueries), out_by_lane(view.width, kTileQueries);
  const Buffer weight_buffer(kTileKeys, kTileQueries), gradient_buffer(kTileKeys, kTileQueries);
  // As in the forward pass, the products work on packed copies.
  const Index key_count = whole.keys_values.rows;
  const Buffer keys(key_count, view.width), values(key_count, view.width);
  const Buffer to_keys(key_count, view.width), to_values(key_count, view.width);
  const Buffer query_copy(kTileQueries, view.width), incoming_copy(kTileQueries, view.width);
  const Buffer query_sums(kTileQueries, view.width);
  copy_rows(view.first(whole.keys_values), keys);
  copy_rows(view.second(whole.keys_values), values);
  for (Index query = 0; query < whole.queries.rows; query += kTileQueries) {
    tile.read(view, query);
    const Matrix queries = copy_rows(tile.rows_of(view.first(whole.queries)), query_copy);
    const Matrix incoming = copy_rows(tile.rows_of(view.first(out_gradient)), incoming_copy);
    const Matrix to_queries = query_sums.row_block(0, queries.rows);
    transpose(incoming, incoming_by_lane);
    transpose(tile.rows_of(view.first(whole.out)), out_by_lane);
    Vector along_output[kTileVectors];
    for (Index v = 0, q = 0; v < kTileVectors; ++v, q += kLanes) {
      along_output[v] = all(0);
      for (Index j = 0; j < view.width; ++j) {
        along_output[v] = hn::MulAdd(load(incoming_by_lane.row(j) + q), load(out_by_lane.row(j) + q), along_output[v]);
      }
    }

    for (Index key = 0; key < key_count; key += kTileKeys) {
      const auto block = [&](const Matrix& m) { return m.row_block(key, kTileKeys); };
      const Matrix weights = weight_buffer.row_block(0, block(keys).rows),
                   gradient = gradient_buffer.row_block(0, weights.rows);
      compute_scores(view, tile, block(keys), key, weights);
      multiply(plain(block(values)), incoming_by_lane, gradient);
      for (Index v = 0, q = 0; q < queries.rows; ++v, q += kLanes) {
        const Vector log_total = load(whole.log_totals.row(head) + query + q, queries.rows - q);
        for (Index k = 0; k < weights.rows; ++k) {
          const Vector weight = exp_of_negative(hn::Min(load(weights.row(k) + q) - log_total, all(0)));
          store(weight, weights.row(k) + q);
          store(all(view.scale) * weight * (load(gradient.row(k) + q) - along_output[v]), gradient.row(k) + q);
        }
      }
      multiply(plain(gradient), queries, block(to_keys), query > 0 ? block(to_keys) : Matrix{});
      multiply(plain(weights), incoming, block(to_values), query > 0 ? block(to_values) : Matrix{});
      multiply(transposed(gradient), block(keys), to_queries, key > 0 ? to_queries : Matrix{});
    }
    copy_rows(to_queries, tile.rows_of(view.first(query_gradient)));
  }
  copy_rows(to_keys, view.first(key_value_gradient));
  copy_rows(to_values, view.second(key_value_gradient));
}

void attend_all_simd(const Attention& whole) {
  constexpr Index kTaskQueries = kTilesPerTask * kTileQueries;
  // Head by head, so that the short last tasks are spread over the threads.
  const Index per_head = ceil_div(whole.queries.rows, kTaskQueries);
  for_each_block(per_head * whole.heads, 1,
                 [&](Index task) { attend_simd(whole, task / per_head, task % per_head * kTaskQueries); });
}

}  // namespace muslin::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace muslin::kernels {

HWY_EXPORT(attend_all_simd);
HWY_EXPORT(attend_backward_simd);

void attend(const Attention& attention) { HWY_DYNAMIC_DISPATCH(attend_all_simd)(attention); }

void attend_backward(const Attention& attention, const Matrix& out_gradient, const Matrix& query_gradient,
                     const Matrix& key_value_gradient) {
  for_each_block(attention.heads, 1, [&](Index head) {
    HWY_DYNAMIC_DISPATCH(attend_backward_simd)(attention, head, out_gradient, query_gradient, key_value_gradient);
  });
}

}  // namespace muslin::kernels
#endif
