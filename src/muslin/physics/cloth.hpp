#pragma once

#include "muslin/collision/surfaces.hpp"
#include "muslin/physics/bending.hpp"
#include "muslin/physics/membrane.hpp"

namespace muslin {

// Throws unless there are faces, and each has an area.
void require_areas(const Mesh& rest);

// All about a cloth that stays fixed while it moves.
struct Cloth {
  // `pieces` gives each vertex's place among the materials, and may be empty if there is one. Throws if a face has no
  // area.
  Cloth(Mesh rest, std::span<const Material> materials, std::span<const int> pieces, std::vector<int> pins);

  Cloth(Mesh rest, const Material& material, std::vector<int> pins = {})
      : Cloth(std::move(rest), {&material, 1}, {}, std::move(pins)) {}

  int size() const { return static_cast<int>(rest.vertices.size()); }

  // The mean over edges of |length / rest length - 1|.
  double mean_strain(std::span<const Vec3> x) const;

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
  std::vector<double> frictions;
  double mean_mass = 0;
};

// All that changes.
struct State {
  Points x;         // m: the cloth's vertices, then the collider's
  Points velocity;  // m/s: the cloth's
  std::vector<Yield> yields{};
};

struct World {
  double dt = 1.0 / 60;         // s
  Vec3 gravity{0, -9.8, 0};     // m/s^2
  double contact_reach = 2e-3;  // m; cloth rests a little nearer than this to what holds it
};

}  // namespace muslin
