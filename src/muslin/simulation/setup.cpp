#include "muslin/simulation/setup.hpp"

namespace muslin {

Setup::Setup(const Trajectory& scene)
    : cloth(scene.rest, Material::from_fields(scene.material)), surfaces(surfaces_of(scene)), world{.dt = scene.dt} {}

Surfaces surfaces_of(const Trajectory& trajectory) {
  return {trajectory.rest, {to_points(trajectory.collider_at(0)), trajectory.collider_triangles, {}}};
}

Points positions_at(const Trajectory& trajectory, size_t frame) {
  return joined(to_points(trajectory.cloth[frame]), to_points(trajectory.collider_at(frame)));
}

State state_at(const Trajectory& trajectory, size_t frame) {
  State state{positions_at(trajectory, frame), trajectory.displacement_at(frame)};
  for (Vec3& velocity : state.velocity) velocity /= trajectory.dt;
  return state;
}

}  // namespace muslin
