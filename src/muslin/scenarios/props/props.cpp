#include "muslin/scenarios/props/props.hpp"

#include <array>

#include "muslin/scenarios/props/kinds.hpp"

namespace muslin {
namespace {

using namespace props;

constexpr double kLeastHeight = 0.15;  // m

// The kinds that are most like everyday objects come up twice as often.
constexpr std::array kKinds{pebble, blob,   blob,     ring,  pill,  vase,      crate,     cone,   prism, studded_block,
                            steps,  plates, posts,    frame, rotor, rotor,     shell,     bowl,   bowl,  cup,
                            cup,    arch,   open_box, table, table, quadruped, quadruped, figure, heap,  heap};

}  // namespace

Mesh random_prop(Random& random) { return as_prop(kKinds[random.integer(0, kKinds.size() - 1)](random), random); }

Mesh as_prop(Mesh prop, Random& random) {
  // Props from files mostly lie along the axes.
  const double yaw = random.chance(0.3) ? pi / 2 * random.integer(0, 3) : random.uniform(0, 2 * pi);
  prop = turned(prop, yaw, Vec3::UnitY());

  const Vec3 size = bounds(prop.vertices).sizes();
  Vec3 scale = Vec3::Constant(random.uniform(0.5, 1) / size.maxCoeff());
  if (size.y() > 0.01 * size.maxCoeff()) scale.y() = std::max(scale.y(), kLeastHeight / size.y());
  return stood_on_origin(stretched(prop, scale));
}

Mesh still_life() {
  constexpr double kTop = 0.5;  // m
  Mesh mesh = rod({0, kTop - 0.04, 0}, {0, kTop, 0}, 0.36, 0.36, 48);
  for (int leg = 0; leg < 3; ++leg) {
    const double angle = 2 * pi * leg / 3 + 0.3;
    append(mesh, capsule(around_y(angle, 0.33, 0.02), around_y(angle, 0.22, kTop - 0.035), 0.02, 0.03, 12));
  }
  append(mesh, moved(ellipsoid(Vec3::Constant(0.15), 10), {-0.12, kTop + 0.145, 0.06}));
  append(mesh, capsule({0.17, kTop + 0.06, -0.13}, {0.17, kTop + 0.2, -0.13}, 0.09, 0.04, 20));
  return stood_on_origin(mesh);
}

}  // namespace muslin
