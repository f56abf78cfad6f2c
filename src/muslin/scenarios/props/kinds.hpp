#pragma once

#include <numbers>

#include "muslin/mesh/random.hpp"
#include "muslin/scenarios/shapes.hpp"

// Each makes one random prop, upright and about a unit across; random_prop sets its size and place.
namespace muslin::props {

using std::numbers::pi;

// Round.
Mesh pebble(Random& random);
Mesh blob(Random& random);
Mesh ring(Random& random);
Mesh pill(Random& random);
Mesh vase(Random& random);

// Sharp.
Mesh crate(Random& random);
Mesh cone(Random& random);
Mesh prism(Random& random);
Mesh studded_block(Random& random);
Mesh steps(Random& random);

// Thin.
Mesh plates(Random& random);
Mesh posts(Random& random);
Mesh frame(Random& random);
Mesh rotor(Random& random);
Mesh shell(Random& random);

// Concave.
Mesh bowl(Random& random);
Mesh cup(Random& random);
Mesh open_box(Random& random);
Mesh arch(Random& random);
Mesh table(Random& random);

// Compound.
Mesh quadruped(Random& random);
Mesh figure(Random& random);
Mesh heap(Random& random);

// A point this far from the y axis, at this angle about it.
inline Vec3 around_y(double angle, double radius, double y) {
  return {radius * std::cos(angle), y, radius * std::sin(angle)};
}

// Tipped over by up to this angle, in any direction.
inline Mesh tipped(const Mesh& mesh, double most, Random& random) {
  const double angle = random.uniform(0, most);
  return turned(mesh, angle, around_y(random.uniform(0, 2 * pi), 1, 0));
}

}  // namespace muslin::props
