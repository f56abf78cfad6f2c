#include "muslin/simulation/setup.hpp"

#include "muslin/mesh/error.hpp"
#include "muslin/mesh/repair.hpp"

namespace muslin {

constexpr double kReachPerThickness = 1.1;  // cloth rests at about 0.9 of the reach

Setup::Setup(const Trajectory& scene)
    : cloth(scene.rest, materials_of(scene), scene.pieces, scene.pins, corner_uvs(scene)),
      surfaces(surfaces_of(scene)),
      world{scene.dt, scene.surroundings.gravity, scene.surroundings.wind} {
  for (const Material& material : cloth.materials)
    world.contact_reach = std::max(world.contact_reach, kReachPerThickness * material.thickness);
  if (!scene.attached.empty()) throw Error("the scene's attached pins have no targets yet; call aim_pins on it");
}

std::vector<Material> materials_of(const Trajectory& trajectory) {
  std::vector<Material> materials(trajectory.piece_count());
  for (size_t piece = 0; piece < materials.size(); ++piece) {
    for (const auto& [name, values] : trajectory.material)
      materials[piece].set(name, values.at(values.size() == 1 ? 0 : piece));
  }
  return materials;
}

void set_materials(Trajectory& trajectory, std::span<const Material> materials) {
  trajectory.material.clear();
  for (const Material& material : materials) {
    for (const auto& [name, value] : material.fields()) trajectory.material[name].push_back(value);
  }
}

Surfaces surfaces_of(const Trajectory& trajectory) {
  return {trajectory.rest, {to_points(trajectory.collider.front()), trajectory.collider_triangles, {}}};
}

Points positions_at(const Trajectory& trajectory, size_t frame) {
  return joined(to_points(trajectory.cloth[frame]), to_points(trajectory.collider_at(frame)));
}

Pose::Pose(const Trajectory& trajectory, size_t frame)
    : collider(to_points(trajectory.commanded_collider_at(frame))),
      pins(trajectory.pin_target.empty() ? Points() : to_points(trajectory.pin_target.held_at(frame))) {}

State state_at(const Cloth& cloth, const Trajectory& trajectory, size_t frame) {
  State state{positions_at(trajectory, frame), trajectory.displacement_at(frame)};
  for (Vec3& velocity : state.velocity) velocity /= trajectory.dt;
  state.yields = yields_of(cloth, state.x, commanded(cloth, state, Pose(trajectory, frame)));
  return state;
}

}  // namespace muslin
