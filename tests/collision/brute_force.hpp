#pragma once

#include "muslin/collision/crossings.hpp"
#include "muslin/mesh/topology.hpp"

namespace muslin {

template <size_t A, size_t B>
bool may_meet(const Surfaces& surfaces, const std::array<int, A>& a, const std::array<int, B>& b) {
  return (surfaces.is_cloth(a[0]) || surfaces.is_cloth(b[0])) && std::ranges::find_first_of(a, b) == a.end();
}

inline Triangles all_faces(const Surfaces& surfaces) {
  Triangles faces = surfaces.cloth_triangles;
  faces.append_range(surfaces.collider_triangles);
  return faces;
}

inline std::vector<Pair> every_pair(const Surfaces& surfaces) {
  const Triangles faces = all_faces(surfaces);
  const std::vector<Edge> edges = unique_edges(faces);
  std::vector<Pair> pairs;
  for (int v = 0; v < std::ssize(surfaces.rest); ++v) {
    for (const Triangle& f : faces) {
      if (may_meet(surfaces, std::array{v}, f)) pairs.push_back({PairKind::vertex_face, {v, f[0], f[1], f[2]}});
    }
  }
  for (const Edge& a : edges) {
    for (const Edge& b : edges) {
      if (a < b && may_meet(surfaces, a, b)) pairs.push_back({PairKind::edge_edge, {a[0], a[1], b[0], b[1]}});
    }
  }
  return pairs;
}

// By signed volumes, which serve for points in general position.
inline int crossings_by_brute_force(const Surfaces& surfaces, std::span<const Vec3> x) {
  const auto above = [&](int a, int b, int c, int d) { return (x[b] - x[a]).cross(x[c] - x[a]).dot(x[d] - x[a]) > 0; };
  const Triangles faces = all_faces(surfaces);
  int count = 0;
  for (const Edge& edge : unique_edges(faces)) {
    for (const Triangle& face : faces) {
      const auto [p, q] = edge;
      const auto [a, b, c] = face;
      count += static_cast<int>(may_meet(surfaces, edge, face) && above(a, b, c, p) != above(a, b, c, q) &&
                                above(p, q, a, b) == above(p, q, b, c) && above(p, q, b, c) == above(p, q, c, a));
    }
  }
  return count;
}

}  // namespace muslin
