#pragma once

#include "muslin/collision/surfaces.hpp"
#include "muslin/mesh/trajectory.hpp"
#include "muslin/physics/bending.hpp"
#include "muslin/physics/membrane.hpp"

namespace muslin {

// Throws unless there are faces, and each has an area.
void require_areas(const Mesh& rest);

// All about a cloth that stays fixed while it moves.
struct Cloth {
  // `pieces_given` gives each vertex's place among the materials, and may be empty if there is one. `uvs`, by face,
  // stand in for the mesh's own. Throws if a face has no area.
  Cloth(Mesh rest_shape, std::span<const Material> materials_given, std::span<const int> pieces_given,
        std::vector<int> pins_given, std::span<const CornerUvs> uvs = {});

  Cloth(Mesh rest, const Material& material, std::vector<int> pins = {})
      : Cloth(std::move(rest), {&material, 1}, {}, std::move(pins)) {}

  int size() const { return static_cast<int>(rest.vertices.size()); }

  const Material& material_at(int vertex) const { return materials[pieces[vertex]]; }

  double mean_strain(std::span<const Vec3> x) const { return muslin::mean_strain(edges, rest.vertices, x); }

  // The coefficient at a contact: the mean of its two sides', or the cloth's alone against the collider.
  double friction_at(const std::array<int, 4>& contact) const;

  Mesh rest;
  std::vector<int> pins;
  std::vector<Edge> edges;
  Adjacency adjacency;
  std::vector<Membrane> faces;
  std::vector<Bending> folds;
  std::vector<double> masses;  // kg
  std::vector<double>
      inverse_masses;  // zero for a vertex that forces do not move: a pin, or one that belongs to no face
  std::vector<Material> materials;
  std::vector<int> pieces;  // each vertex's place among them
  double mean_mass = 0;
};

// All that changes.
struct State {
  Points x;         // m: the cloth's vertices, then the collider's
  Points velocity;  // m/s: the cloth's
  std::vector<Yield> yields{};
  Points memory{};  // what an engine recalls of the last step; it may always be empty
};

struct World {
  double dt = kFrameTime;  // s
  Vec3 gravity = Surroundings().gravity;
  std::optional<Vec3> wind{};
  double contact_reach = 2e-3;  // m; cloth rests a little nearer than this to what holds it
};

}  // namespace muslin
