#include "muslin/scenarios/props/kinds.hpp"

namespace muslin::props {

Mesh plates(Random& random) {
  Mesh mesh;
  const int count = random.integer(1, 3);
  const bool are_crossed = random.chance(0.5);
  const double spacing = random.uniform(0.25, 0.5);
  for (int i = 0; i < count; ++i) {
    const Vec3 size{1, random.uniform(0.35, 1), random.log_uniform(0.008, 0.06)};
    const Vec3 half_depth(0, 0, size.z() / 2);
    const Mesh upright =
        random.chance(0.7) ? box(size, 6) : stretched(rod(-half_depth, half_depth, 0.5, 0.5, 40, 3), {1, size.y(), 1});
    const Mesh plate = moved(upright, {0, size.y() / 2, 0});
    append(mesh, are_crossed ? turned(plate, pi * i / count, Vec3::UnitY()) : moved(plate, {0, 0, i * spacing}));
  }
  return mesh;
}

Mesh posts(Random& random) {
  Mesh mesh = rod(Vec3::Zero(), {0, 0.03, 0}, 0.35, 0.35, 40);
  const int count = random.integer(1, 7);
  const double radius = random.log_uniform(0.012, 0.06);
  const double splay = random.uniform(1, 1.8);
  const bool has_knobs = random.chance(0.35);
  for (int i = 0; i < count; ++i) {
    const double angle = 2 * pi * (i + random.uniform(0, 0.6)) / count;
    const double out = random.uniform(0.08, 0.28);
    const Vec3 top = around_y(angle, out * splay, random.uniform(0.4, 0.9));
    append(mesh, capsule(around_y(angle, out, radius), top, radius, radius, 12));
    if (has_knobs) append(mesh, moved(ellipsoid(Vec3::Constant(radius + 0.04), 4), top));
  }
  return mesh;
}

Mesh frame(Random& random) {
  Mesh mesh;
  const int corners = random.integer(2, 6);  // two make a hurdle
  const double radius = random.log_uniform(0.01, 0.04);
  const double height = random.uniform(0.3, 1);
  const double top_radius = random.chance(0.6) ? 0.5 : random.uniform(0.1, 0.4);
  const bool has_brace = random.chance(0.4);
  for (int i = 0; i < corners; ++i) {
    const auto foot = [&](int next) { return around_y(2 * pi * (i + next) / corners, 0.5, 0); };
    const auto top = [&](int next) { return around_y(2 * pi * (i + next) / corners, top_radius, height); };
    append(mesh, capsule(foot(0), top(0), radius, radius, 8));
    if (corners == 2 && i == 1) break;
    append(mesh, capsule(top(0), top(1), radius, radius, 8));
    append(mesh, capsule(foot(0), has_brace ? top(1) : foot(1), radius, radius, 8));
  }
  return mesh;
}

Mesh rotor(Random& random) {
  const Vec3 hub{random.uniform(0.08, 0.22), random.uniform(0.04, 0.14), random.uniform(0.08, 0.18)};
  Mesh mesh = ellipsoid(hub, 6, random.uniform(2, 6));
  const int arms = random.integer(3, 6);
  const double arm_radius = random.uniform(0.012, 0.035);
  const int arm_sides = random.chance(0.5) ? 4 : 8;
  const double rise = random.uniform(-0.04, 0.1);
  const double motor_height = random.uniform(0.03, 0.1);
  const double disc_radius = random.chance(0.3) ? 0 : random.uniform(0.07, 0.17);
  const bool has_legs = random.chance(0.5);
  const Vec3 drop(0, random.log_uniform(0.08, has_legs ? 0.3 : 0.6), 0);
  for (int arm = 0; arm < arms; ++arm) {
    const Vec3 tip = around_y(2 * pi * (arm + 0.5) / arms, 0.42, rise);
    const Vec3 top = tip + Vec3(0, motor_height, 0);
    append(mesh, rod(Vec3::Zero(), tip, arm_radius, arm_radius, arm_sides, 4));
    append(mesh, rod(tip - Vec3(0, arm_radius, 0), top, 0.04, 0.035, 10));
    if (disc_radius > 0)
      append(mesh, rod(top - Vec3(0, 0.008, 0), top + Vec3(0, 0.002, 0), disc_radius, disc_radius, 18));
    if (has_legs) append(mesh, rod(0.8 * tip, 0.9 * tip - drop - Vec3(0, hub.y(), 0), 0.015, 0.012, 6, 2));
  }
  if (!has_legs) append(mesh, rod(-drop, Vec3::Zero(), 0.07, 0.03, 12, 3));
  return mesh;
}

// One sheet of triangles, with no inside: a dome, a dish, a pipe or a rolling roof.
Mesh shell(Random& random) {
  const double height = random.uniform(0.25, 0.8);
  const int sides = random.integer(20, 40);
  switch (random.integer(0, 3)) {
    case 0:
      return lathe(arc({0, 0}, {0.5, height}, 0, random.chance(0.5) ? pi / 2 : 1.1, 12), sides);
    case 1:
      return lathe(arc({0, 0}, {0.5, height}, -pi / 2, random.uniform(-0.5, 0.3), 12), sides);
    case 2:
      return lathe(refine({{random.uniform(0.25, 0.5), 0}, {random.uniform(0.25, 0.5), height + 0.2}}, 0.06), sides);
    default: {
      Mesh roof = grid(sides, 16, 1, random.uniform(0.5, 1));
      const Vec2 frequency{random.uniform(pi, 3 * pi), random.uniform(0, 2 * pi)};
      for (Vec3& p : roof.vertices) {
        p.y() = height * (0.4 * std::cos(frequency.x() * p.x()) + 0.2 * std::cos(frequency.y() * p.z()));
      }
      roof.uv.clear();
      return roof;
    }
  }
}

}  // namespace muslin::props
