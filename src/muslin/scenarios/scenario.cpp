#include "muslin/scenarios/scenario.hpp"

#include "muslin/mesh/floor.hpp"
#include "muslin/simulation/scene.hpp"

namespace muslin {

Trajectory scene_on_floor(Mesh cloth, Triangles collider, Track poses) {
  constexpr double kFloorWidth = 8;  // m
  Trajectory scene;
  scene.collider_triangles = std::move(collider);
  scene.collider = std::move(poses);
  add_to_collider(scene, floor_mesh(Vec3::Zero(), kFloorWidth));
  return dressed(std::move(scene), std::array{Piece{std::move(cloth)}});
}

}  // namespace muslin
