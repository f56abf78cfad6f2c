#include "muslin/physics/contact_forces.hpp"

namespace muslin {

Points balanced_forces(Points raw, const Cloth& cloth, const World& world, std::span<const Vec3> velocities,
                       const State& after) {
  Vec3 missing = Vec3::Zero();
  for (int v = 0; v < cloth.size(); ++v)
    missing += cloth.masses[v] * (world.gravity - (after.velocity[v] - velocities[v]) / world.dt);
  double load = 0;
  for (const Vec3& force : raw) {
    missing -= force;
    load += force.norm();
  }
  if (load == 0 || !cloth.pins.empty()) return raw;
  for (Vec3& force : raw) force += force.norm() / load * missing;
  return raw;
}

}  // namespace muslin
