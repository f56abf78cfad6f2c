#include "muslin/scenarios/props/kinds.hpp"

namespace muslin::props {

Mesh pebble(Random& random) {
  const Vec3 radii{0.5, random.uniform(0.15, 0.7), random.uniform(0.2, 0.5)};
  const int cells = random.integer(6, 14);
  const Mesh mesh = ellipsoid(radii, cells, random.chance(0.5) ? 2 : random.log_uniform(1.3, 6));
  return random.chance(0.4) ? tipped(mesh, pi / 2, random) : mesh;
}

Mesh blob(Random& random) {
  Mesh mesh = ellipsoid(Vec3::Ones(), random.integer(11, 17));
  const Points directions = mesh.vertices;
  for (int bumps = random.integer(4, 12); bumps > 0; --bumps) {
    const Vec3 centre = random.direction();
    const double growth = random.uniform(-0.35, 0.55);
    const double sharpness = random.log_uniform(3, 25);
    for (size_t v = 0; v < directions.size(); ++v) {
      mesh.vertices[v] *= 1 + growth * std::exp(sharpness * (directions[v].dot(centre) - 1));
    }
  }
  return stretched(mesh, Vec3{0.5, random.uniform(0.25, 0.6), random.uniform(0.3, 0.5)});
}

Mesh ring(Random& random) {
  const double thickness = random.log_uniform(0.03, 0.2);
  const int sides = random.integer(24, 48);
  const Mesh mesh = torus(0.5 - thickness, thickness, sides, random.integer(8, 20));
  return random.chance(0.5) ? tipped(mesh, pi / 2, random) : mesh;
}

Mesh pill(Random& random) {
  const double radius = random.uniform(0.1, 0.3);
  const double other_radius = radius * random.uniform(0.5, 1);
  const Vec3 end = (random.chance(0.5) ? Vec3::UnitX() : random.direction()) * (1 - radius - other_radius);
  return capsule(Vec3::Zero(), end, radius, other_radius, random.integer(18, 36));
}

Mesh vase(Random& random) {
  const double height = random.uniform(0.5, 1.3);
  const double swell = random.uniform(0.15, 0.6);
  const double waves = random.uniform(0.6, 2.2);
  const double phase = random.uniform(0, 2 * pi);
  const int levels = random.integer(12, 28);
  std::vector<Vec2> outline{{0, 0}};
  for (int level = 0; level <= levels; ++level) {
    const double up = static_cast<double>(level) / levels;
    outline.emplace_back(0.25 * (1 + swell * std::sin(2 * pi * waves * up + phase)), height * up);
  }
  outline.emplace_back(0, height + random.uniform(0, 0.1));
  return lathe(outline, random.integer(14, 36));
}

}  // namespace muslin::props
