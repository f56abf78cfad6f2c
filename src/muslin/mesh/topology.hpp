#pragma once

#include "muslin/mesh/mesh.hpp"

namespace muslin {

// Each undirected edge once, lower index first, in sorted order.
std::vector<Edge> unique_edges(const Triangles& triangles);

double mean_edge_length(const Mesh& mesh);

// The mean over edges of |length / rest length - 1|. An edge with no rest length counts as unstrained.
double mean_strain(std::span<const Edge> edges, std::span<const Vec3> rest, std::span<const Vec3> x);

// The faces on each edge.
class FacesOfEdges {
 public:
  struct Side {
    Edge edge;  // lower index first
    int far_corner;
    int face;

    auto operator<=>(const Side&) const = default;
  };

  explicit FacesOfEdges(const Triangles& triangles);

  std::span<const Side> of(const Edge& edge) const;
  std::span<const Side> all() const { return sides_; }  // sorted

 private:
  std::vector<Side> sides_;
};

// Two triangles on one edge: the edge's ends, then the two far corners.
using Hinge = std::array<int, 4>;

// An edge with more than two faces gives a hinge for each face after the first.
std::vector<Hinge> hinges(const Triangles& triangles);

// Each vertex's neighbours in ascending order, as compressed rows.
struct Adjacency {
  Adjacency() = default;
  Adjacency(int vertex_count, std::span<const Edge> unique_edges);

  std::span<const int> of(int vertex) const {
    return {neighbours.data() + offsets[vertex], neighbours.data() + offsets[vertex + 1]};
  }

  // The mean of its neighbours' places, and the distance to the nearest; its own place, and zero, if it has none.
  Vec3 centre(int vertex, std::span<const Vec3> x) const;
  double nearest(int vertex, std::span<const Vec3> x) const;

  std::vector<int> offsets;  // [vertices + 1]
  std::vector<int> neighbours;
};

}  // namespace muslin
