#include "muslin/simulation/scene.hpp"

#include "muslin/mesh/floor.hpp"

namespace muslin {
namespace {

constexpr double kDropPerDiagonal = 0.05;
constexpr double kFloorPerDiagonal = 4;

Vec3 drop_shift(const Eigen::AlignedBox3d& cloth, const Eigen::AlignedBox3d& collider, std::optional<double> floor) {
  Vec3 shift = Vec3::Zero();
  double top = floor.value_or(-std::numeric_limits<double>::infinity());
  if (!collider.isEmpty()) {
    top = std::max(top, collider.max().y());
    const Vec3 below(cloth.center().x(), collider.center().y(), cloth.center().z());
    if (!collider.contains(below)) shift = collider.center() - below;
  }
  shift.y() = std::max(0.0, top + kDropPerDiagonal * cloth.diagonal().norm() - cloth.min().y());
  return shift;
}

void add_floor(Trajectory& scene, Eigen::AlignedBox3d all, double height) {
  for (size_t frame = 0; frame < scene.collider.size(); ++frame) all.extend(bounds(to_points(scene.collider[frame])));
  add_to_collider(scene,
                  floor_mesh({all.center().x(), height, all.center().z()}, kFloorPerDiagonal * all.diagonal().norm()));
}

}  // namespace

void add_to_collider(Trajectory& scene, const Mesh& part) {
  append(scene.collider_triangles, part.triangles, scene.collider.vertices());
  const Frame corners = to_frame(part.vertices);
  for (Track* track : {&scene.collider, &scene.collider_target})
    track->change_each([&](Frame& pose, size_t) { pose.append_range(corners); });
}

Trajectory dressed(Trajectory scene, std::span<const Piece> pieces, const Placement& placement) {
  Mesh cloth;
  const bool has_uv = std::ranges::any_of(pieces, [](const Piece& piece) { return !piece.mesh.uv.empty(); });
  for (int index = 0; index < std::ssize(pieces); ++index) {
    Mesh part = pieces[index].mesh;
    if (has_uv) part.uv.resize(part.vertices.size(), Vec2::Zero());
    append(cloth, part);
    if (pieces.size() > 1) scene.pieces.resize(cloth.vertices.size(), index);
  }
  const Eigen::AlignedBox3d collider = bounds(to_points(scene.collider.front()));
  if (placement.drop) {
    transform(cloth,
              Eigen::Affine3d(Eigen::Translation3d(drop_shift(bounds(cloth.vertices), collider, placement.floor))));
  }
  if (placement.floor) add_floor(scene, bounds(cloth.vertices), *placement.floor);

  scene.cloth = {to_frame(cloth.vertices)};
  // The rest shape is the first frame as it is saved, so that the cloth starts unstrained and a replay is exact.
  cloth.vertices = to_points(scene.cloth.front());
  auto first = cloth.vertices.begin();
  for (const Piece& piece : pieces) {
    std::ranges::copy(piece.rest, first);
    first += std::ssize(piece.mesh.vertices);
  }
  scene.rest = std::move(cloth);
  return scene;
}

Trajectory standing(Mesh collider) {
  Trajectory scene;
  scene.collider = {to_frame(collider.vertices)};
  scene.collider_triangles = std::move(collider.triangles);
  return scene;
}

Trajectory excerpt(const Trajectory& run, size_t first, size_t count) {
  return {.rest = run.rest,
          .cloth = run.cloth.slice(first, count),
          .first_displacement = to_frame(run.displacement_at(first)),
          .collider_triangles = run.collider_triangles,
          .collider = run.collider.slice(first, count),
          .collider_target = run.collider_target.slice(first, count),
          .pins = run.pins,
          .pin_target = run.pin_target.slice(first, count),
          .attached = run.attached,
          .dt = run.dt,
          .pieces = run.pieces,
          .material = run.material,
          .surroundings = {run.surroundings.gravity, run.surroundings.wind, first == 0 ? run.surroundings.settle : 0},
          .authored = run.authored};
}

}  // namespace muslin
