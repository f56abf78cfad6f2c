#include "muslin/scenarios/props/kinds.hpp"

namespace muslin::props {

Mesh crate(Random& random) {
  const Vec3 size{1, random.uniform(0.2, 1.4), random.uniform(0.3, 1)};
  const Mesh mesh = box(size, random.integer(5, 12));
  return random.chance(0.3) ? tipped(mesh, pi / 4, random) : mesh;
}

Mesh cone(Random& random) {
  const bool is_pyramid = random.chance(0.5);
  const int sides = is_pyramid ? random.integer(3, 6) : random.integer(16, 36);
  const double height = random.uniform(0.35, 1.3);
  const double top_radius = random.chance(0.5) ? 0 : random.uniform(0.03, 0.35);
  return lathe(refine({{0, 0}, {0.5, 0}, {top_radius, height}, {0, height}}, is_pyramid ? 0.04 : 0.1), sides);
}

Mesh prism(Random& random) {
  const bool is_round = random.chance(0.5);
  const int sides = is_round ? random.integer(20, 40) : random.integer(3, 8);
  const double radius = random.uniform(0.2, 0.5);
  const double length = random.uniform(0.3, 1.2);
  const Mesh mesh = lathe(refine({{0, 0}, {radius, 0}, {radius, length}, {0, length}}, is_round ? 0.12 : 0.04), sides);
  return random.chance(0.45) ? turned(mesh, -pi / 2, Vec3::UnitZ()) : mesh;
}

Mesh studded_block(Random& random) {
  const int columns = random.integer(2, 5);
  const int rows = random.integer(1, std::min(columns, 4));
  const double pitch = 1.0 / columns;
  const double height = random.uniform(0.15, 0.6);
  const double radius = pitch * random.uniform(0.15, 0.38);
  const double top_radius = random.chance(0.75) ? radius : 0.3 * radius;
  const Vec3 rise(0, height / 2 + pitch * random.uniform(0.12, 0.5), 0);
  const int sides = random.chance(0.25) ? 4 : random.integer(10, 20);
  Mesh mesh = box({1, height, rows * pitch}, random.integer(5, 8));
  for (int column = 0; column < columns; ++column) {
    for (int row = 0; row < rows; ++row) {
      const Vec3 centre = pitch * Vec3(column - (columns - 1) / 2.0, 0, row - (rows - 1) / 2.0);
      append(mesh, rod(centre + Vec3(0, 0.45 * height, 0), centre + rise, radius, top_radius, sides));
    }
  }
  return mesh;
}

Mesh steps(Random& random) {
  Mesh mesh;
  const bool is_staircase = random.chance(0.5);
  Vec3 size{1, random.uniform(0.1, 0.28), random.uniform(0.5, 1)};
  const int count = random.integer(2, 5);
  for (int step = 0; step < count; ++step) {
    const double twist = is_staircase ? 0 : random.uniform(-0.6, 0.6);
    const Vec3 centre(is_staircase ? size.x() / 2 : random.uniform(-0.12, 0.12), 0.98 * step * size.y(), 0);
    append(mesh, moved(turned(box(size, 4), twist, Vec3::UnitY()), centre));
    size.x() -= 0.9 / count;
    if (!is_staircase) size.z() *= random.uniform(0.65, 1);
  }
  return mesh;
}

}  // namespace muslin::props
