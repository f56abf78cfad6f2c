#include "muslin/collision/surfaces.hpp"

#include <limits>

#include "muslin/mesh/topology.hpp"

namespace muslin {

Surfaces::Surfaces(const Mesh& cloth, const Mesh& collider)
    : cloth_vertices(static_cast<int>(cloth.vertices.size())),
      rest(joined(cloth.vertices, collider.vertices)),
      cloth_triangles(cloth.triangles),
      mean_edge(mean_edge_length(cloth)) {
  append(collider_triangles, collider.triangles, cloth_vertices);
}

Points joined(std::span<const Vec3> cloth, std::span<const Vec3> collider) {
  Points all;
  all.reserve(cloth.size() + collider.size());
  all.append_range(cloth);
  all.append_range(collider);
  return all;
}

double float32_gap(double largest_coordinate) {
  // Each side moves by at most sqrt(3) / 2 of a unit in the last place.
  return 2 * std::numeric_limits<float>::epsilon() * largest_coordinate;
}

}  // namespace muslin
