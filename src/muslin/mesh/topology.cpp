#include "muslin/mesh/topology.hpp"

#include <algorithm>
#include <numeric>

namespace muslin {
namespace {

// Every side of every triangle as (low end, high end, far corner), sorted.
std::vector<std::array<int, 3>> sorted_sides(const Triangles& triangles) {
  std::vector<std::array<int, 3>> sides;
  sides.reserve(3 * triangles.size());
  for (const Triangle& triangle : triangles) {
    for (int i = 0; i < 3; ++i) {
      const auto [low, high] = std::minmax(triangle[i], triangle[(i + 1) % 3]);
      if (low != high) sides.push_back({low, high, triangle[(i + 2) % 3]});
    }
  }
  std::sort(sides.begin(), sides.end());
  return sides;
}

}  // namespace

std::vector<Edge> unique_edges(const Triangles& triangles) {
  std::vector<Edge> edges;
  for (const auto& side : sorted_sides(triangles)) {
    const Edge edge{side[0], side[1]};
    if (edges.empty() || edges.back() != edge) edges.push_back(edge);
  }
  return edges;
}

std::vector<Hinge> hinges(const Triangles& triangles) {
  const auto sides = sorted_sides(triangles);
  std::vector<Hinge> found;
  for (size_t i = 1; i < sides.size(); ++i) {
    const auto& previous = sides[i - 1];
    const auto& [low, high, corner] = sides[i];
    if (previous[0] == low && previous[1] == high && previous[2] != corner) {
      found.push_back({low, high, previous[2], corner});
    }
  }
  return found;
}

Adjacency::Adjacency(int vertex_count, std::span<const Edge> unique_edges)
    : offsets(vertex_count + 1, 0), neighbours(2 * unique_edges.size()) {
  for (const Edge& edge : unique_edges) {
    for (const int end : edge) ++offsets[end + 1];
  }
  std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
  std::vector<int> next = offsets;
  for (const auto& [a, b] : unique_edges) {
    neighbours[next[a]++] = b;
    neighbours[next[b]++] = a;
  }
  for (int v = 0; v < vertex_count; ++v)
    std::sort(neighbours.begin() + offsets[v], neighbours.begin() + offsets[v + 1]);
}

}  // namespace muslin
