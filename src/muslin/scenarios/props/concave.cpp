#include "muslin/scenarios/props/kinds.hpp"

namespace muslin::props {
namespace {

Mesh hollow_frustum(double foot_radius, double rim_radius, double height, double wall, double step, int sides) {
  const std::vector<Vec2> outline{
      {0, 0},   {foot_radius, 0}, {rim_radius, height}, {rim_radius - wall, height}, {foot_radius - wall, wall},
      {0, wall}};
  return lathe(refine(outline, step), sides);
}

}  // namespace

Mesh bowl(Random& random) {
  const double depth = random.uniform(0.18, 0.55);
  const double wall = random.log_uniform(0.012, 0.06);
  const double foot = random.uniform(0.05, 0.3);
  const double rim_angle = random.uniform(-0.45, 0.3);
  const int steps = random.integer(6, 13);
  const Vec2 centre(foot, depth);
  const Vec2 radii(0.5 - foot, depth);
  std::vector<Vec2> outline{{0, 0}};
  for (const Vec2& point : arc(centre, radii, -pi / 2, rim_angle, steps)) outline.push_back(point);
  for (const Vec2& point : arc(centre, radii.array() - wall, rim_angle, -pi / 2, steps)) outline.push_back(point);
  outline.emplace_back(0, wall);
  Mesh mesh = lathe(outline, random.integer(20, 44));
  if (random.chance(0.25)) append(mesh, rod({0, -random.uniform(0.05, 0.4), 0}, {0, wall / 2, 0}, 0.22, 0.06, 20, 3));
  if (random.chance(0.25)) mesh = stretched(mesh, {1, 1, random.uniform(0.55, 0.9)});
  return random.chance(0.15) ? turned(mesh, pi, Vec3::UnitX()) : mesh;
}

Mesh cup(Random& random) {
  const double rim = random.uniform(0.26, 0.42);
  const double foot = rim * random.uniform(0.65, 1.08);
  const double height = random.uniform(0.45, 1);
  const double wall = random.log_uniform(0.015, 0.06);
  Mesh mesh = hollow_frustum(foot, rim, height, wall, 0.12, random.integer(16, 36));

  const Vec2 reach{random.uniform(0.16, 0.32), height * random.uniform(0.22, 0.36)};
  const Vec2 section{random.uniform(0.02, 0.04), random.uniform(0.025, 0.07)};
  std::vector<Vec2> path = arc({0, 0.52 * height}, reach, -pi / 2, pi / 2, 14);
  for (Vec2& point : path) point.x() += std::lerp(foot, rim, point.y() / height) - wall / 2;
  const Mesh handle = tube(path, section, 8);
  if (random.chance(0.85)) append(mesh, handle);
  if (random.chance(0.2)) append(mesh, turned(handle, pi, Vec3::UnitY()));
  return random.chance(0.2) ? turned(mesh, pi / 2, Vec3::UnitX()) : mesh;
}

Mesh open_box(Random& random) {
  const double height = random.uniform(0.2, 0.8);
  const double foot = random.uniform(0.45, 0.7);
  const Mesh mesh = hollow_frustum(foot, 0.7, height, random.log_uniform(0.02, 0.12), 0.04, 4);
  return stretched(mesh, {1, 1, random.uniform(0.5, 1)});
}

Mesh arch(Random& random) {
  const bool is_band = random.chance(0.5);
  const Vec2 section{random.uniform(0.03, 0.12), random.uniform(0.05, is_band ? 0.5 : 0.2)};
  const Mesh span = tube(arc({0, 0}, {0.5, random.uniform(0.35, 1)}, 0, pi, 40), section, is_band ? 4 : 14);
  Mesh mesh = span;
  if (random.chance(0.3)) append(mesh, turned(span, random.uniform(1, pi / 2), Vec3::UnitY()));
  return random.chance(0.2) ? turned(mesh, pi, Vec3::UnitZ()) : mesh;
}

// With a back it is a chair, and upside down it offers four prongs.
Mesh table(Random& random) {
  const Vec3 top{1, random.uniform(0.03, 0.1), random.uniform(0.5, 1)};
  const double height = random.uniform(0.3, 0.9);
  const double leg = random.uniform(0.025, 0.06);
  const bool is_round = random.chance(0.35);
  const Vec3 half_thickness(0, top.y() / 2, 0);
  Mesh mesh = is_round ? stretched(rod(-half_thickness, half_thickness, 0.5, 0.5, 40), {1, 1, top.z()}) : box(top, 6);
  const double inset = is_round ? 0.3 : 0.42;
  for (const double x : {-inset, inset}) {
    for (const double z : {-inset * top.z(), inset * top.z()}) {
      append(mesh, rod({1.1 * x, -height, 1.1 * z}, {x, 0, z}, leg, leg, is_round ? 10 : 4, 4));
    }
  }
  if (!is_round && random.chance(0.45)) {
    const Vec3 back{top.y(), random.uniform(0.3, 0.9), top.z()};
    append(mesh, moved(box(back, 5), {0.49 - top.y() / 2, back.y() / 2, 0}));
    return mesh;
  }
  return random.chance(0.15) ? turned(mesh, pi, Vec3::UnitX()) : mesh;
}

}  // namespace muslin::props
