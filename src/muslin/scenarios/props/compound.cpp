#include "muslin/scenarios/props/kinds.hpp"

namespace muslin::props {
namespace {

// A head that looks along x, with or without a snout, ears and horns.
Mesh head(double radius, Random& random) {
  const double exponent = random.uniform(2, 3);
  Mesh mesh = ellipsoid(radius * (Vec3::Ones() + random.in_cube(0.2)), 6, exponent);
  if (random.chance(0.7)) {
    const Vec3 nose{random.uniform(0.6, 1.4), random.uniform(-0.6, 0), 0};
    append(mesh, capsule(Vec3::Zero(), radius * nose, 0.75 * radius, radius * random.uniform(0.3, 0.7), 12));
  }
  for (int pairs = random.integer(0, 2); pairs > 0; --pairs) {
    const Vec3 tip{random.uniform(-0.5, 0.3), random.uniform(0.6, 1.9), random.uniform(0.5, 1.5)};
    const double tip_radius = radius * random.uniform(0.08, 0.25);
    for (const double side : {-1, 1}) {
      append(mesh, capsule(Vec3::Zero(), radius * tip.cwiseProduct(Vec3(1, 1, side)), 0.35 * radius, tip_radius, 8));
    }
  }
  return mesh;
}

}  // namespace

Mesh quadruped(Random& random) {
  const Vec3 body{random.uniform(0.28, 0.42), random.uniform(0.12, 0.26), random.uniform(0.12, 0.24)};
  Mesh mesh = ellipsoid(body, 8, random.uniform(2, 3.2));
  const double height = body.y() + random.uniform(0.08, 0.35);
  const double leg = random.uniform(0.035, 0.09);
  for (const double x : {-0.6 * body.x(), 0.6 * body.x()}) {
    for (const double z : {-0.5 * body.z(), 0.5 * body.z()}) {
      append(mesh, capsule({x, 0, z}, {x + random.uniform(-0.06, 0.06), -height, 1.3 * z}, leg, 0.75 * leg, 10));
    }
  }
  const double head_radius = random.uniform(0.09, 0.21);
  const Vec3 crown{body.x() + random.uniform(-0.08, 0.12), random.uniform(0.08, 0.42), random.uniform(-0.06, 0.06)};
  append(mesh, capsule({0.6 * body.x(), 0, 0}, crown, 0.7 * body.z(), 0.6 * head_radius, 12));
  append(mesh, moved(head(head_radius, random), crown));
  if (random.chance(0.6)) {
    const Vec3 tail{-body.x() - random.uniform(0.05, 0.25), random.uniform(-0.15, 0.3), random.uniform(-0.1, 0.1)};
    append(mesh, capsule({-0.8 * body.x(), 0.3 * body.y(), 0}, tail, 0.035, 0.015, 8));
  }
  return mesh;
}

Mesh figure(Random& random) {
  const Vec3 body{random.uniform(0.1, 0.24), random.uniform(0.2, 0.3), random.uniform(0.15, 0.26)};
  Mesh mesh = ellipsoid(body, 8, random.uniform(2, 3.5));
  const double limb = random.uniform(0.04, 0.08);
  const bool is_sitting = random.chance(0.4);
  const double leg_length = random.uniform(0.2, 0.5);
  for (const double side : {-1, 1}) {
    const Vec3 hip(0, -0.75 * body.y(), 0.5 * side * body.z());
    const Vec3 leg = is_sitting ? Vec3(leg_length, 0, 0.1 * side) : Vec3(0, -leg_length, 0.05 * side);
    append(mesh, capsule(hip, hip + leg, 1.3 * limb, limb, 12));
    const Vec3 shoulder(0, 0.6 * body.y(), 0.7 * side * body.z());
    const Vec3 arm{random.uniform(-0.1, 0.3), random.uniform(-0.25, 0.3), side * random.uniform(0.12, 0.35)};
    append(mesh, capsule(shoulder, shoulder + arm, limb, 0.7 * limb, 12));
  }
  const double head_radius = random.uniform(0.09, 0.19);
  append(mesh, moved(head(head_radius, random), {0, body.y() + 0.6 * head_radius, 0}));
  return mesh;
}

// Each part grows from a point on those before it.
Mesh heap(Random& random) {
  Mesh mesh;
  Vec3 anchor = Vec3::Zero();
  for (int parts = random.integer(3, 7); parts > 0; --parts) {
    const Vec3 size = Vec3::Constant(0.2) + random.in_cube(0.13);
    const int kind = random.integer(0, 3);
    Mesh part;
    if (kind == 0) part = ellipsoid(size, 6);
    if (kind == 1) part = box(1.6 * size, 4);
    if (kind == 2) part = rod({0, -size.y(), 0}, {0, size.y(), 0}, size.x(), size.z() / 2, 20, 3);
    if (kind == 3) part = capsule(Vec3::Zero(), {0, 2 * size.y(), 0}, size.x() / 2.5, size.z() / 3, 14);
    append(mesh, moved(tipped(part, pi / 2, random), anchor));
    anchor = mesh.vertices[random.integer(0, static_cast<int>(mesh.vertices.size()) - 1)];
    anchor.y() *= 0.6;
  }
  return mesh;
}

}  // namespace muslin::props
