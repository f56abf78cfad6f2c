#include "muslin/collision/colliding.hpp"

#include "muslin/mesh/disjoint_sets.hpp"
#include "muslin/mesh/parallel.hpp"
#include "muslin/mesh/shells.hpp"

namespace muslin {

CollisionCensus::CollisionCensus(const Surfaces& surfaces)
    : surfaces_(surfaces), broad_phase_(surfaces), faces_of_edges_(surfaces.cloth_triangles) {}

void CollisionCensus::mark_triangles(std::span<const EdgeFace> crossings, std::vector<uint8_t>& marks) const {
  for (const auto& [edge, face] : crossings) {
    if (surfaces_.is_cloth(face[0])) marks[face[0]] = marks[face[1]] = marks[face[2]] = 1;
    if (!surfaces_.is_cloth(edge[0])) continue;
    for (const auto& side : faces_of_edges_.of({std::min(edge[0], edge[1]), std::max(edge[0], edge[1])}))
      marks[edge[0]] = marks[edge[1]] = marks[side.far_corner] = 1;
  }
}

// Cloth gets from one side to the other only by crossing, so the parts between the marks are judged by a few vertices
// each. The median keeps an opening in the collider from deciding for a whole part.
void CollisionCensus::mark_inside(std::span<const Vec3> x, std::vector<uint8_t>& marks) const {
  constexpr size_t kProbes = 5;
  DisjointSets parts(marks.size());
  for (const auto& side : faces_of_edges_.all()) {
    if (marks[side.edge[0]] == 0 && marks[side.edge[1]] == 0) parts.join(side.edge[0], side.edge[1]);
  }
  std::vector<std::vector<int>> members(marks.size());
  for (int v = 0; v < std::ssize(marks); ++v) {
    if (marks[v] == 0) members[parts.find(v)].push_back(v);
  }
  std::erase(members, std::vector<int>());
  parallel_for(members.size(), 1, [&](size_t part) {
    const std::vector<int>& vertices = members[part];
    const size_t probes = std::min(kProbes, vertices.size());
    size_t inside = 0;
    for (size_t i = 0; i < probes; ++i)
      inside +=
          std::abs(winding_number(x[vertices[i * vertices.size() / probes]], x, surfaces_.collider_triangles)) > 0.5
              ? 1
              : 0;
    for (const int v : vertices) marks[v] = 2 * inside > probes ? 1 : 0;
  });
}

Colliding CollisionCensus::operator()(std::span<const Vec3> x) {
  const std::vector<EdgeFace> own = find_crossings(broad_phase_, x, true),
                              others = find_crossings(broad_phase_, x, false);
  Colliding colliding{std::vector<uint8_t>(surfaces_.cloth_vertices), std::vector<uint8_t>(surfaces_.cloth_vertices),
                      static_cast<int>(own.size() + others.size())};
  mark_triangles(own, colliding.with_self);
  mark_triangles(others, colliding.with_collider);
  mark_inside(x, colliding.with_collider);
  return colliding;
}

}  // namespace muslin
