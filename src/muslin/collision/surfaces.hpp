#pragma once

#include "muslin/mesh/mesh.hpp"

namespace muslin {

// A cloth and its collider under one numbering of vertices, the cloth's first. Every list of positions in
// `collision` and `physics` follows it.
struct Surfaces {
  Surfaces(const Mesh& cloth, const Mesh& collider);

  bool is_cloth(int vertex) const { return vertex < cloth_vertices; }

  int cloth_vertices;
  Points rest;  // the cloth's rest shape, then the collider's first pose
  Triangles cloth_triangles;
  Triangles collider_triangles;
  double mean_edge;  // m, of the cloth at rest
};

// A pin or a collider vertex that stands off its target.
struct Yield {
  int vertex;
  Vec3 offset;
};

Points joined(std::span<const Vec3> cloth, std::span<const Vec3> collider);

// The distance that is sure to stay positive when points of this size are rounded to float32.
double float32_gap(double largest_coordinate);

// The same for a step's points, but those for which is_saved(vertex): a collider's that stands at its pose has been
// rounded already, however vast a floor it is. It allows for pushes that carry a point as far again.
template <class IsSaved>
double float32_gap(std::span<const Vec3> start, std::span<const Vec3> end, const IsSaved& is_saved) {
  double largest = 0;
  for (size_t v = 0; v < end.size(); ++v) {
    if (!is_saved(v)) largest = std::max({largest, start[v].cwiseAbs().maxCoeff(), end[v].cwiseAbs().maxCoeff()});
  }
  return float32_gap(2 * largest);
}

}  // namespace muslin
