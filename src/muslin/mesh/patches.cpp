#include "muslin/mesh/patches.hpp"

#include <algorithm>
#include <limits>
#include <numeric>
#include <queue>

#include "muslin/mesh/topology.hpp"

namespace muslin {
namespace {

// Farthest-point sampling along the edges, so that layers which lie together at rest never share a patch.
std::vector<int> nearest_seeds(const SurfaceGraph& surface, int count) {
  const Points& x = surface.places;
  const Adjacency adjacency(static_cast<int>(x.size()), surface.edges);
  std::vector<int> seed_of(x.size(), -1);
  std::vector<double> distances(x.size());
  for (size_t v = 0; v < x.size(); ++v) distances[v] = surface.areas[v] > 0 ? std::numeric_limits<double>::max() : -1;

  int seeds = 0;
  const auto sow = [&](int seed) {
    std::priority_queue<std::pair<double, int>> front;  // nearest first
    front.emplace(distances[seed] = 0, seed);
    while (!front.empty()) {
      const auto [nearness, v] = front.top();
      front.pop();
      if (-nearness > distances[v]) continue;
      seed_of[v] = seeds;
      for (const int next : adjacency.of(v)) {
        const double distance = distances[v] + (x[next] - x[v]).norm();
        if (distance < distances[next]) front.emplace(-(distances[next] = distance), next);
      }
    }
    ++seeds;
  };
  for (int v = 0; v < std::ssize(x); ++v) {
    if (surface.areas[v] > 0 && (seed_of[v] < 0 || (count >= std::ssize(x) && distances[v] > 0))) sow(v);
  }
  while (seeds < count && !x.empty()) {
    const auto farthest = std::ranges::max_element(distances);
    if (*farthest <= 0) break;
    sow(static_cast<int>(farthest - distances.begin()));
  }
  return seed_of;
}

// The nearest four centres, fading to nothing at the fifth (Sumner et al., 2007).
Patches::Blend blend_at(const Vec3& point, int own, const Points& centres, std::span<const int> neighbours) {
  std::vector<std::pair<double, int>> near{{(centres[own] - point).norm(), own}};
  for (const int patch : neighbours) near.emplace_back((centres[patch] - point).norm(), patch);
  std::ranges::sort(near);
  const double reach = 1e-12 + (near.size() > 4 ? 1.05 * near[4].first : 1.3 * near.back().first);
  Patches::Blend blend;
  for (size_t i = 0; i < std::min<size_t>(4, near.size()); ++i) {
    blend.patches[i] = near[i].second;
    blend.weights[i] = static_cast<float>(std::pow(1 - near[i].first / reach, 2));
  }
  const float total = std::reduce(blend.weights.begin(), blend.weights.end());
  for (float& weight : blend.weights) weight /= total;
  return blend;
}

}  // namespace

SurfaceGraph::SurfaceGraph(const Mesh& mesh)
    : places(mesh.vertices), areas(places.size()), edges(unique_edges(mesh.triangles)) {
  for (const Triangle& triangle : mesh.triangles) {
    for (const int corner : triangle) areas[corner] += area_normal(places, triangle).norm() / 6;
  }
}

Patches::Patches(const Mesh& mesh, int count) : blends(mesh.vertices.size()) {
  const SurfaceGraph fine(mesh);
  of_vertex = nearest_seeds(fine, count);
  std::vector<std::vector<int>> lists(of_vertex.empty() ? 0 : 1 + std::ranges::max(of_vertex));
  for (int v = 0; v < std::ssize(of_vertex); ++v) {
    if (of_vertex[v] >= 0) lists[of_vertex[v]].push_back(v);
  }
  starts.push_back(0);
  for (const std::vector<int>& list : lists) {
    double& area = graph.areas.emplace_back(0);
    Vec3& centre = graph.places.emplace_back(Vec3::Zero());
    for (const int v : list) {
      area += fine.areas[v];
      centre += fine.areas[v] * fine.places[v];
    }
    centre /= area;
    members.append_range(list);
    starts.push_back(static_cast<int>(members.size()));
  }
  for (const auto& [a, b] : fine.edges) {
    const auto [low, high] = std::minmax(of_vertex[a], of_vertex[b]);
    if (low >= 0 && low != high) graph.edges.push_back({low, high});
  }
  std::ranges::sort(graph.edges);
  graph.edges.erase(std::unique(graph.edges.begin(), graph.edges.end()), graph.edges.end());

  const Adjacency adjacency(size(), graph.edges);
  for (const int v : members)
    blends[v] = blend_at(fine.places[v], of_vertex[v], graph.places, adjacency.of(of_vertex[v]));
}

}  // namespace muslin
