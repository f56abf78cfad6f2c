#pragma once

#include "muslin/physics/cloth.hpp"
#include "muslin/physics/friction.hpp"

namespace muslin {

// A collider vertex that has yielded, and the spring that draws it to its target.
struct Tether {
  int vertex;
  Vec3 target;
};

// What one implicit Euler step minimises: sum of m / (2 dt^2) |x - coasted|^2, plus the energies.
struct Potential {
  double value_of_cloth(std::span<const Vec3> x) const;
  double value_of_contacts(std::span<const Vec3> x) const;

  const Cloth& cloth;
  double dt;
  Points coasted;
  std::vector<Tether> tethers{};  // in order of vertex
  std::vector<Barrier> barriers{};
  std::vector<Friction> frictions{};
};

}  // namespace muslin
