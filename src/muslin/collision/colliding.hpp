#pragma once

#include "muslin/collision/crossings.hpp"
#include "muslin/mesh/topology.hpp"

namespace muslin {

// Which of the cloth's vertices are in trouble: 1 or 0 for each.
struct Colliding {
  std::vector<uint8_t> with_collider;  // inside it, or on a triangle that crosses it
  std::vector<uint8_t> with_self;      // on a triangle that crosses the cloth
  int crossings = 0;
};

class CollisionCensus {
 public:
  explicit CollisionCensus(const Surfaces& surfaces);

  Colliding operator()(std::span<const Vec3> x);

 private:
  void mark_triangles(std::span<const EdgeFace> crossings, std::vector<uint8_t>& marks) const;
  void mark_inside(std::span<const Vec3> x, std::vector<uint8_t>& marks) const;

  const Surfaces& surfaces_;
  BroadPhase broad_phase_;
  FacesOfEdges faces_of_edges_;
};

}  // namespace muslin
