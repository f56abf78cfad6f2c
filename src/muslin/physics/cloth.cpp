#include "muslin/physics/cloth.hpp"

#include "muslin/collision/surfaces.hpp"
#include "muslin/mesh/defects.hpp"
#include "muslin/mesh/error.hpp"

namespace muslin {

Cloth::Cloth(Mesh rest_shape, const Material& material, std::span<const int> pins)
    : rest(std::move(rest_shape)),
      material(material),
      edges(unique_edges(rest.triangles)),
      adjacency(size(), edges),
      masses(size(), 0) {
  if (rest.triangles.empty()) throw Error("the cloth has no faces");
  const Points& x = rest.vertices;
  for (const Triangle& t : rest.triangles) {
    if (is_degenerate(x, t)) {
      throw Error(
          "cloth triangle {} (vertices {}, {} and {}, counted from 0) has no area; remove it or merge its vertices",
          faces.size(), t[0], t[1], t[2]);
    }
    faces.emplace_back(rest, t, material);
    for (const int corner : t) masses[corner] += material.density * faces.back().area / 3;
  }
  for (const Hinge& hinge : hinges(rest.triangles)) folds.emplace_back(x, hinge, material);

  for (const double mass : masses) inverse_masses.push_back(mass > 0 ? 1 / mass : 0);
  for (const int pin : pins) {
    if (pin < 0 || pin >= size()) throw Error("pin {} is not one of the cloth's {} vertices", pin, size());
    inverse_masses[pin] = 0;
  }
}

double Cloth::mean_strain(std::span<const Vec3> x) const {
  double sum = 0;
  for (const auto& [a, b] : edges)
    sum += std::abs((x[a] - x[b]).norm() / (rest.vertices[a] - rest.vertices[b]).norm() - 1);
  return sum / static_cast<double>(edges.size());
}

Points coast(const Cloth& cloth, const State& state, std::span<const Vec3> collider, double dt,
             const Vec3& acceleration) {
  Points x = joined(std::span(state.x).first(cloth.size()), collider);
  for (int v = 0; v < cloth.size(); ++v) {
    if (cloth.inverse_masses[v] > 0) x[v] += dt * (state.velocity[v] + dt * acceleration);
  }
  return x;
}

void advance(State& state, Points x, double dt) {
  for (size_t v = 0; v < state.velocity.size(); ++v) state.velocity[v] = (x[v] - state.x[v]) / dt;
  state.x = std::move(x);
}

}  // namespace muslin
