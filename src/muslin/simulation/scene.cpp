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
  for (const Frame& pose : scene.collider) all.extend(bounds(to_points(pose)));
  add_to_collider(scene,
                  floor_mesh({all.center().x(), height, all.center().z()}, kFloorPerDiagonal * all.diagonal().norm()));
}

// The last frame holds, as a collider's does.
std::vector<Frame> slice(const std::vector<Frame>& frames, size_t first, size_t count) {
  if (frames.empty()) return {};
  const auto rest = std::span(frames).subspan(std::min(first, frames.size() - 1));
  const auto wanted = rest.first(std::min(count, rest.size()));
  return {wanted.begin(), wanted.end()};
}

}  // namespace

void add_to_collider(Trajectory& scene, const Mesh& part) {
  const auto offset = static_cast<int>(scene.collider[0].size());
  for (const auto& [a, b, c] : part.triangles) scene.collider_triangles.push_back({a + offset, b + offset, c + offset});
  const Frame corners = to_frame(part.vertices);
  for (std::vector<Frame>* track : {&scene.collider, &scene.collider_target}) {
    for (Frame& pose : *track) pose.insert(pose.end(), corners.begin(), corners.end());
  }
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
  const Eigen::AlignedBox3d collider = bounds(to_points(scene.collider[0]));
  if (placement.drop) {
    transform(cloth,
              Eigen::Affine3d(Eigen::Translation3d(drop_shift(bounds(cloth.vertices), collider, placement.floor))));
  }
  if (placement.floor) add_floor(scene, bounds(cloth.vertices), *placement.floor);

  scene.cloth = {to_frame(cloth.vertices)};
  // The rest shape is the first frame as it is saved, so that the cloth starts unstrained and a replay is exact.
  cloth.vertices = to_points(scene.cloth[0]);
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
          .cloth = slice(run.cloth, first, count),
          .first_displacement = to_frame(run.displacement_at(first)),
          .collider_triangles = run.collider_triangles,
          .collider = slice(run.collider, first, count),
          .collider_target = slice(run.collider_target, first, count),
          .pins = run.pins,
          .pin_target = slice(run.pin_target, first, count),
          .attached = run.attached,
          .dt = run.dt,
          .pieces = run.pieces,
          .material = run.material,
          .surroundings = {run.surroundings.gravity, run.surroundings.wind, first == 0 ? run.surroundings.settle : 0},
          .authored = run.authored};
}

}  // namespace muslin
