#include "muslin/mesh/topology.hpp"

#include <algorithm>
#include <numeric>

namespace muslin {

double mean_edge_length(const Mesh& mesh) {
  const std::vector<Edge> edges = unique_edges(mesh.triangles);
  double mean = 0;
  for (const auto& [a, b] : edges)
    mean += (mesh.vertices[a] - mesh.vertices[b]).norm() / static_cast<double>(edges.size());
  return mean;
}

double mean_strain(std::span<const Edge> edges, std::span<const Vec3> rest, std::span<const Vec3> x) {
  double sum = 0;
  for (const auto& [a, b] : edges)
    sum += rest[a] == rest[b] ? 0 : std::abs((x[a] - x[b]).norm() / (rest[a] - rest[b]).norm() - 1);
  return sum / static_cast<double>(edges.size());
}

FacesOfEdges::FacesOfEdges(const Triangles& triangles) {
  sides_.reserve(3 * triangles.size());
  for (int t = 0; t < std::ssize(triangles); ++t) {
    for (int i = 0; i < 3; ++i) {
      const auto [low, high] = std::minmax(triangles[t][i], triangles[t][(i + 1) % 3]);
      if (low != high) sides_.push_back({{low, high}, triangles[t][(i + 2) % 3], t});
    }
  }
  std::ranges::sort(sides_, std::less());
}

std::span<const FacesOfEdges::Side> FacesOfEdges::of(const Edge& edge) const {
  const auto [low, high] = std::minmax(edge[0], edge[1]);
  return std::ranges::equal_range(sides_, Edge{low, high}, {}, &Side::edge);
}

std::vector<Edge> unique_edges(const Triangles& triangles) {
  const FacesOfEdges faces(triangles);
  std::vector<Edge> edges;
  for (const auto& side : faces.all()) {
    if (edges.empty() || edges.back() != side.edge) edges.push_back(side.edge);
  }
  return edges;
}

std::vector<Hinge> hinges(const Triangles& triangles) {
  const FacesOfEdges faces(triangles);
  const auto sides = faces.all();
  std::vector<Hinge> found;
  for (size_t i = 1; i < sides.size(); ++i) {
    const auto& [previous, side] = std::tie(sides[i - 1], sides[i]);
    if (previous.edge == side.edge && previous.far_corner != side.far_corner) {
      found.push_back({side.edge[0], side.edge[1], previous.far_corner, side.far_corner});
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

Vec3 Adjacency::centre(int vertex, std::span<const Vec3> x) const {
  Vec3 mean = x[vertex];
  for (const int other : of(vertex)) mean += (x[other] - x[vertex]) / of(vertex).size();
  return mean;
}

double Adjacency::nearest(int vertex, std::span<const Vec3> x) const {
  const auto distance = [&](int other) { return (x[other] - x[vertex]).norm(); };
  return of(vertex).empty() ? 0 : distance(std::ranges::min(of(vertex), {}, distance));
}

}  // namespace muslin
