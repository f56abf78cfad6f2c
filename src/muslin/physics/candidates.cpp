#include "muslin/physics/candidates.hpp"

#include <algorithm>

#include "muslin/collision/ccd.hpp"
#include "muslin/mesh/parallel.hpp"

namespace muslin {
namespace {

constexpr size_t kPairsPerRun = 512;
constexpr double kSlack = 0.25;     // of the reach: how far a vertex may go from its anchor
constexpr double kKeptShare = 0.2;  // of a pair's gap, in one move
constexpr double kReachPerSkin = 4;

}  // namespace

Candidates::Candidates(const Surfaces& surfaces, BroadPhase& broad_phase, double reach)
    : surfaces_(surfaces), broad_phase_(broad_phase), reach_(reach) {}

double Candidates::stiffness_of(const Pair& pair) const {
  double stiffness = 0;
  for (const int v : pair.vertices) stiffness = std::max(stiffness, surfaces_.is_cloth(v) ? stiffness_[v] : 0);
  return stiffness;
}

void Candidates::add(const std::vector<Pair>& pairs) {
  const auto added = parallel_collect<Barrier>(pairs.size(), kPairsPerRun, [&](size_t i, std::vector<Barrier>& list) {
    const double reach = std::max(contact_reach(pairs[i], surfaces_, reach_), kReachPerSkin * skin_);
    list.emplace_back(pairs[i], surfaces_.rest, stiffness_of(pairs[i]), reach, skin_);
  });
  barriers_.append_range(added);
}

void Candidates::reset(std::span<const Vec3> x, double skin, double stiffness) {
  anchors_.assign(x.begin(), x.end());
  stiffness_.assign(surfaces_.cloth_vertices, stiffness);
  barriers_.clear();
  const std::vector<Pair> pairs =
      broad_phase_.pairs(x, x, std::max(reach_, kReachPerSkin * skin) + 2 * kSlack * reach_);
  skin_ = skin;
  for (const Pair& pair : pairs) skin_ = std::min(skin_, 0.9 * closest_points(pair, x).distance());
  add(pairs);
}

void Candidates::look_toward(std::span<const Vec3> x, std::span<const Vec3> end) {
  const double slack = kSlack * reach_;
  std::vector<uint8_t> strays(x.size(), 0);
  Points from = anchors_;
  strayed_.clear();
  for (int v = 0; v < std::ssize(x); ++v) {
    if (std::max((x[v] - from[v]).squaredNorm(), (end[v] - from[v]).squaredNorm()) <= slack * slack) continue;
    strays[v] = 1;
    strayed_.push_back(v);
    from[v] = x[v];
    anchors_[v] = end[v];
  }
  if (strayed_.empty()) return;
  std::erase_if(barriers_, [&](const Barrier& barrier) {
    return std::ranges::any_of(barrier.vertices, [&](int v) { return strays[v] != 0; });
  });
  add(broad_phase_.pairs_holding(strayed_, from, anchors_, std::max(reach_, kReachPerSkin * skin_) + 2 * slack));
}

void Candidates::stop_at(std::span<const Vec3> x) {
  for (const int v : strayed_) anchors_[v] = x[v];
}

void Candidates::stiffen(std::span<const std::pair<int, double>> vertices) {
  for (const auto& [v, stiffness] : vertices) stiffness_[v] = std::max(stiffness_[v], stiffness);
  for (Barrier& barrier : barriers_) barrier.stiffness = stiffness_of(barrier);
}

double Candidates::clear_fraction(std::span<const Vec3> x, std::span<const Vec3> end) const {
  const auto times = parallel_collect<double>(barriers_.size(), kPairsPerRun, [&](size_t i, std::vector<double>& list) {
    const Barrier& barrier = barriers_[i];
    const Corners from = corners_of(barrier.vertices, x);
    const Corners to = corners_of(barrier.vertices, end);
    const double distance = closest_points(barrier.kind, from).distance();
    const double kept = kKeptShare * (std::min(distance, barrier.reach) - skin_);
    // The gap cannot close by more than the corners move against each other.
    double closing = 0;
    for (int a = 0; a < first_size(barrier.kind); ++a) {
      for (int b = first_size(barrier.kind); b < 4; ++b)
        closing = std::max(closing, (to[a] - from[a] - to[b] + from[b]).squaredNorm());
    }
    if (distance - std::sqrt(closing) > skin_ + 1.5 * kept) return;
    if (const auto impact = first_impact(barrier.kind, from, to, {skin_ + kept, skin_ + 1.5 * kept}))
      list.push_back(impact->time);
  });
  return times.empty() ? 1 : std::ranges::min(times);
}

std::vector<Barrier> Candidates::acting(std::span<const Vec3> x) const {
  return parallel_collect<Barrier>(barriers_.size(), kPairsPerRun, [&](size_t i, std::vector<Barrier>& list) {
    if (closest_points(barriers_[i], x).distance() < barriers_[i].reach) list.push_back(barriers_[i]);
  });
}

}  // namespace muslin
