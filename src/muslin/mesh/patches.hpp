#pragma once

#include "muslin/mesh/mesh.hpp"

namespace muslin {

// A surface as weighted points and their neighbours.
struct SurfaceGraph {
  SurfaceGraph() = default;
  SurfaceGraph(const Mesh& mesh);  // its vertices, each with a third of its triangles

  Points places;
  std::vector<double> areas;  // m^2
  std::vector<Edge> edges;    // sorted and unique, lower index first
};

// A surface cut into connected patches of about one size.
struct Patches {
  // There are fewer than `count` only if the vertices are, and more only if the mesh has more connected parts.
  Patches(const Mesh& mesh, int count);

  int size() const { return static_cast<int>(graph.places.size()); }

  std::span<const int> vertices_of(int patch) const {
    return std::span(members).subspan(starts[patch], starts[patch + 1] - starts[patch]);
  }

  // Weights that spread values smoothly from the patches to a vertex. They sum to 1, or to 0 for a loose vertex.
  struct Blend {
    std::array<int, 4> patches{};
    std::array<float, 4> weights{};
  };

  SurfaceGraph graph;          // the patches' centres
  std::vector<int> of_vertex;  // -1 for a vertex that belongs to no face
  std::vector<int> members, starts;
  std::vector<Blend> blends;
};

}  // namespace muslin
