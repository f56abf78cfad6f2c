#pragma once

#include "muslin/physics/bending.hpp"
#include "muslin/physics/membrane.hpp"

namespace muslin {

// All about a cloth that stays fixed while it moves.
struct Cloth {
  // Throws if a face has no area.
  Cloth(Mesh rest, const Material& material, std::span<const int> pins = {});

  int size() const { return static_cast<int>(rest.vertices.size()); }

  // The mean over edges of |length / rest length - 1|.
  double mean_strain(std::span<const Vec3> x) const;

  Mesh rest;
  Material material;
  std::vector<Edge> edges;
  Adjacency adjacency;
  std::vector<Membrane> faces;
  std::vector<Bending> folds;
  std::vector<double> masses;          // kg
  std::vector<double> inverse_masses;  // zero for a vertex that stays put: a pin, or one that belongs to no face
};

// All that changes.
struct State {
  Points x;         // m: the cloth's vertices, then the collider's
  Points velocity;  // m/s: the cloth's
};

struct World {
  double dt = 1.0 / 60;         // s
  Vec3 gravity{0, -9.8, 0};     // m/s^2
  double contact_reach = 2e-3;  // m; cloth rests a little nearer than this to what holds it
};

// Where the cloth would be after one step if `acceleration` alone acted on it, then the collider's next pose.
Points coast(const Cloth& cloth, const State& state, std::span<const Vec3> collider, double dt,
             const Vec3& acceleration);

// Ends a step at `x`, with the velocity that gets there.
void advance(State& state, Points x, double dt);

}  // namespace muslin
