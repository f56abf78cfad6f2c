#include "muslin/collision/broad_phase.hpp"

#include <algorithm>
#include <limits>

#include "muslin/mesh/parallel.hpp"
#include "muslin/mesh/topology.hpp"

namespace muslin {
namespace {

constexpr size_t kLeavesPerRun = 32;
constexpr size_t kFloodPairsPerVertex = 64;
constexpr int kMaxFloodHalvings = 12;

// Loose vertices belong to no surface, and so touch nothing.
std::vector<std::array<int, 1>> used_vertices(const Triangles& triangles) {
  std::vector<std::array<int, 1>> used;
  for (const Triangle& triangle : triangles) {
    for (const int corner : triangle) used.push_back({corner});
  }
  std::sort(used.begin(), used.end());
  used.erase(std::unique(used.begin(), used.end()), used.end());
  return used;
}

float largest_extent(const BoxTree<1>& tree) {
  if (tree.levels.empty()) return 0;
  const BoxNode& root = tree.levels.back()[0];
  float largest = 0;
  for (int time = 0; time < 2; ++time) {
    for (int axis = 0; axis < 3; ++axis)
      largest = std::max({largest, -root.low[time][axis][0], root.high[time][axis][0]});
  }
  return largest;
}

}  // namespace

BroadPhase::Trees::Trees(const Triangles& triangles, std::span<const Vec3> shape)
    : vertices(used_vertices(triangles), shape), edges(unique_edges(triangles), shape), faces(triangles, shape) {}

void BroadPhase::Trees::refit(std::span<const Sweep> sweeps, std::span<const uint8_t> marked, bool any_marked) {
  if (!any_marked && !vertices.has_marks()) return;
  vertices.refit(sweeps, marked);
  edges.refit(sweeps, marked);
  faces.refit(sweeps, marked);
}

BroadPhase::BroadPhase(const Surfaces& surfaces)
    : cloth_vertices_(surfaces.cloth_vertices),
      origin_(bounds(std::span(surfaces.rest).first(cloth_vertices_)).center()),
      cloth_(surfaces.cloth_triangles, surfaces.rest),
      collider_(surfaces.collider_triangles, surfaces.rest),
      marked_(surfaces.rest.size(), 1) {
  for (const Vec3& point : surfaces.rest) sweeps_.push_back(sweep(point, point));
  refit();
}

Sweep BroadPhase::sweep(const Vec3& start, const Vec3& end) const {
  Sweep sweep;
  for (int axis = 0; axis < 3; ++axis) {
    sweep[0][axis] = static_cast<float>(start[axis] - origin_[axis]);
    sweep[1][axis] = static_cast<float>(end[axis] - origin_[axis]);
  }
  return sweep;
}

void BroadPhase::follow(std::span<const Vec3> start, std::span<const Vec3> end) {
  parallel_for(sweeps_.size(), 8192, [&](size_t v) {
    const Sweep now = sweep(start[v], end[v]);
    marked_[v] = static_cast<uint8_t>(now != sweeps_[v]);
    sweeps_[v] = now;
  });
  refit();
}

void BroadPhase::refit() {
  const auto split = marked_.begin() + cloth_vertices_;
  cloth_.refit(sweeps_, marked_, std::find(marked_.begin(), split, 1) != split);
  collider_.refit(sweeps_, marked_, std::find(split, marked_.end(), 1) != marked_.end());
}

Search BroadPhase::search(bool own, double margin, bool marked_only) const {
  const float extent = std::max(largest_extent(cloth_.vertices), own ? 0 : largest_extent(collider_.vertices));
  // Covers rounding the positions to float32 and the few operations on them.
  const double rounding = 16 * std::numeric_limits<float>::epsilon() * (margin + extent);
  return {static_cast<float>(margin + rounding), marked_only};
}

std::vector<Pair> BroadPhase::collect(double margin, bool marked_only, size_t enough) const {
  const Search own = search(true, margin, marked_only), other = search(false, margin, marked_only);
  const size_t edges_end = cloth_.edges.leaves.size();
  const size_t vertices_end = edges_end + cloth_.vertices.leaves.size();
  const size_t count = vertices_end + collider_.vertices.leaves.size();
  std::atomic<size_t> total = 0;
  return parallel_collect<Pair>(count, kLeavesPerRun, [&](size_t job, std::vector<Pair>& found) {
    if (total.load(std::memory_order_relaxed) >= enough) return;
    const size_t before = found.size();
    if (job < edges_end) {
      search_leaf(cloth_.edges, job, cloth_.edges, own, found);
      search_leaf(cloth_.edges, job, collider_.edges, other, found);
    } else if (job < vertices_end) {
      search_leaf(cloth_.vertices, job - edges_end, cloth_.faces, own, found);
      search_leaf(cloth_.vertices, job - edges_end, collider_.faces, other, found);
    } else {
      search_leaf(collider_.vertices, job - vertices_end, cloth_.faces, other, found);
    }
    if (found.size() > before) total.fetch_add(found.size() - before, std::memory_order_relaxed);
  });
}

std::vector<Pair> BroadPhase::pairs(std::span<const Vec3> start, std::span<const Vec3> end, double margin) {
  follow(start, end);
  return collect(margin, false);
}

std::optional<std::vector<Pair>> BroadPhase::pairs_up_to(size_t most, std::span<const Vec3> start,
                                                         std::span<const Vec3> end, double margin) {
  follow(start, end);
  std::vector<Pair> found = collect(margin, false, most + 1);
  if (found.size() > most) return std::nullopt;
  return found;
}

std::vector<Pair> BroadPhase::pairs_without_flood(std::span<const Vec3> start, std::span<Vec3> end, double margin) {
  for (int halving = 0; halving < kMaxFloodHalvings; ++halving) {
    if (auto found = pairs_up_to(kFloodPairsPerVertex * (start.size() + 1000), start, end, margin))
      return std::move(*found);
    for (int v = 0; v < cloth_vertices_; ++v) end[v] = (start[v] + end[v]) / 2;
  }
  return pairs(start, end, margin);
}

std::vector<Pair> BroadPhase::pairs_around(std::span<const int> vertices, std::span<const Vec3> start,
                                           std::span<const Vec3> end, double margin) {
  std::fill(marked_.begin(), marked_.end(), 0);
  for (const int v : vertices) {
    marked_[v] = 1;
    sweeps_[v] = sweep(start[v], end[v]);
  }
  refit();
  return collect(margin, true);
}

std::vector<Pair> BroadPhase::pairs_holding(std::span<const int> vertices, std::span<const Vec3> start,
                                            std::span<const Vec3> end, double margin) {
  follow(start, end);
  return pairs_around(vertices, start, end, margin);
}

void BroadPhase::visit_edge_faces(std::span<const Vec3> x, bool own,
                                  const std::function<bool(std::span<const EdgeFace>)>& visit) {
  follow(x, x);
  const Search touching = search(own, 0, false);
  std::atomic<bool> wanted = true;
  const auto match = [&](const BoxTree<2>& edges, const BoxTree<3>& faces) {
    parallel_runs(edges.leaves.size(), kLeavesPerRun, [&](size_t, size_t begin, size_t end) {
      std::vector<EdgeFace> found;
      for (size_t leaf = begin; leaf < end && wanted; ++leaf) {
        found.clear();
        search_leaf(edges, leaf, faces, touching, found);
        if (!found.empty() && !visit(found)) wanted = false;
      }
    });
  };
  match(cloth_.edges, own ? cloth_.faces : collider_.faces);
  if (!own) match(collider_.edges, cloth_.faces);
}

}  // namespace muslin
