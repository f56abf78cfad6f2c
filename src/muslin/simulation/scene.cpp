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

// The last frame holds, as a collider's does.
std::vector<Frame> slice(const std::vector<Frame>& frames, size_t first, size_t count) {
  if (frames.empty()) return {};
  const auto rest = std::span(frames).subspan(std::min(first, frames.size() - 1));
  const auto wanted = rest.first(std::min(count, rest.size()));
  return {wanted.begin(), wanted.end()};
}

}  // namespace

Trajectory static_scene(Mesh cloth, Mesh collider, const Placement& placement) {
  if (placement.drop) {
    const Vec3 shift = drop_shift(bounds(cloth.vertices), bounds(collider.vertices), placement.floor);
    transform(cloth, Eigen::Affine3d(Eigen::Translation3d(shift)));
  }
  if (placement.floor) {
    const Eigen::AlignedBox3d all = bounds(cloth.vertices).merged(bounds(collider.vertices));
    append(collider, floor_mesh({all.center().x(), *placement.floor, all.center().z()},
                                kFloorPerDiagonal * all.diagonal().norm()));
  }
  Trajectory scene;
  scene.cloth = {to_frame(cloth.vertices)};
  // The rest shape is the first frame as it is saved, so that the cloth starts unstrained and a replay is exact.
  cloth.vertices = to_points(scene.cloth[0]);
  scene.rest = std::move(cloth);
  scene.collider = {to_frame(collider.vertices)};
  scene.collider_triangles = std::move(collider.triangles);
  return scene;
}

Trajectory excerpt(const Trajectory& run, size_t first, size_t count) {
  return {.rest = run.rest,
          .cloth = slice(run.cloth, first, count),
          .first_displacement = to_frame(run.displacement_at(first)),
          .collider_triangles = run.collider_triangles,
          .collider = slice(run.collider, first, count),
          .collider_target = slice(run.collider_target, first, count),
          .dt = run.dt,
          .material = run.material};
}

}  // namespace muslin
