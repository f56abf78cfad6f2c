// A flat sheet falls on a prop that stands on a floor.
#include <algorithm>
#include <numbers>

#include "muslin/scenarios/props/props.hpp"
#include "muslin/scenarios/scenario.hpp"
#include "muslin/scenarios/shapes.hpp"
#include "muslin/scenarios/sheets.hpp"

namespace muslin {
namespace {

using std::numbers::pi;

constexpr double kSteepestTilt = pi / 9;  // rad
constexpr double kLargestOffset = 0.15;   // m, along x and along z
constexpr double kLeastGap = 0.03;        // m
constexpr double kGreatestGap = 0.35;     // m

// Lifts a flat sheet until its plane passes this far above the prop, and its lowest corner as far above the floor.
Mesh lifted(const Mesh& cloth, const Mesh& prop, double gap) {
  const Vec3 normal = area_normal(cloth.vertices, cloth.triangles[0]);
  double lift = -bounds(cloth.vertices).min().y();
  for (const Vec3& point : prop.vertices) lift = std::max(lift, (point - cloth.vertices[0]).dot(normal) / normal.y());
  return moved(cloth, {0, lift + gap, 0});
}

Trajectory scene_of(const Mesh& cloth, const Mesh& prop, double gap) {
  return scene_on_floor(lifted(cloth, prop, gap), prop.triangles, {to_frame(prop.vertices)});
}

Vec2 random_sheet_size(Random& random) {
  const double side = random.chance(0.6) ? random.uniform(1.4, 1.6) : random.uniform(1.1, 1.8);
  return {side, random.chance(0.75) ? side : random.uniform(1.1, 1.8)};
}

Eigen::Affine3d random_sheet_pose(Random& random) {
  const double yaw = random.chance(1.0 / 3) ? pi / 2 * random.integer(0, 3) : random.uniform(0, 2 * pi);
  const double tilt = random.chance(0.5) ? 0 : random.uniform(0, kSteepestTilt);
  const double tilt_heading = random.uniform(0, 2 * pi);
  const Vec3 tilt_axis(std::cos(tilt_heading), 0, std::sin(tilt_heading));
  const Vec3 offset = random.in_cube(random.uniform(0, kLargestOffset));
  return Eigen::Affine3d(Eigen::Translation3d(offset.x(), 0, offset.z()) * Eigen::AngleAxisd(tilt, tilt_axis) *
                         Eigen::AngleAxisd(yaw, Vec3::UnitY()));
}

Trajectory scene(const SceneRequest& request, Random& random) {
  const Mesh prop = request.mesh != nullptr ? as_prop(*request.mesh, random) : random_prop(random);
  const Vec2 size = random_sheet_size(random);
  const Eigen::Affine3d pose = random_sheet_pose(random);
  const double gap = random.uniform(kLeastGap, kGreatestGap);
  const Tiling tiling = std::array{Tiling::kGrid, Tiling::kMirroredGrid, Tiling::kIrregular}[random.integer(0, 2)];

  Mesh cloth =
      sheet(size.x(), size.y(), request.vertices, tiling, random);  // last, as its draws depend on the resolution
  transform(cloth, pose);
  return scene_of(cloth, prop, gap);
}

Trajectory demo() {
  Random unused(0);
  const Mesh prop = still_life();
  const Mesh cloth = turned(sheet(1.5, 1.5, SceneRequest().vertices, Tiling::kGrid, unused), 0.25, Vec3::UnitY());
  return scene_of(cloth, prop, 0.15);
}

// A sheet that slides off its prop is as true as one that stays.
std::optional<std::string> fault(const Trajectory& /*run*/) { return std::nullopt; }

}  // namespace

const Scenario kDrop{"drop", "sims_collision_all_static_1k", "props", 16, {2900, 4300}, scene, demo, fault};

}  // namespace muslin
