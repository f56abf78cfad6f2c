#include "muslin/physics/cloth.hpp"

#include <algorithm>

#include "muslin/mesh/defects.hpp"
#include "muslin/mesh/error.hpp"

namespace muslin {

void require_areas(const Mesh& rest) {
  if (rest.triangles.empty()) throw Error("the cloth has no faces");
  for (const Triangle& t : rest.triangles) {
    if (!is_degenerate(rest.vertices, t)) continue;
    throw Error(
        "cloth triangle {} (vertices {}, {} and {}, counted from 0) has no area, or next to none; remove it or merge "
        "its vertices",
        &t - rest.triangles.data(), t[0], t[1], t[2]);
  }
}

Cloth::Cloth(Mesh rest_shape, std::span<const Material> materials_given, std::span<const int> pieces_given,
             std::vector<int> pins_given, std::span<const CornerUvs> uvs)
    : rest(std::move(rest_shape)),
      pins(std::move(pins_given)),
      edges(unique_edges(rest.triangles)),
      adjacency(size(), edges),
      masses(size(), 0),
      materials(materials_given.begin(), materials_given.end()),
      pieces(pieces_given.begin(), pieces_given.end()) {
  pieces.resize(size());
  require_areas(rest);
  // What spans two pieces takes the earlier one's.
  const auto material_of = [&](const auto& vertices) -> const Material& {
    return material_at(std::ranges::min(vertices, {}, [&](int v) { return pieces[v]; }));
  };
  const Points& x = rest.vertices;
  for (const Triangle& t : rest.triangles) {
    const Material& material = material_of(t);
    faces.emplace_back(rest, t, material, uvs.empty() ? nullptr : &uvs[faces.size()]);
    for (const int corner : t) masses[corner] += material.density * faces.back().area / 3;
  }
  for (const Hinge& hinge : hinges(rest.triangles)) folds.emplace_back(x, hinge, material_of(hinge));

  for (int v = 0; v < size(); ++v) {
    inverse_masses.push_back(masses[v] > 0 ? 1 / masses[v] : 0);
    mean_mass += masses[v] / size();
  }
  for (const int pin : pins) {
    if (pin < 0 || pin >= size()) throw Error("pin {} is not one of the cloth's {} vertices", pin, size());
    if (inverse_masses[pin] == 0 && masses[pin] > 0) throw Error("vertex {} is pinned twice", pin);
    inverse_masses[pin] = 0;
  }
}

double Cloth::friction_at(const std::array<int, 4>& contact) const {
  const auto [low, high] = std::minmax(contact[0], contact[3]);
  return high < size() ? (material_at(low).friction + material_at(high).friction) / 2 : material_at(low).friction;
}

}  // namespace muslin
