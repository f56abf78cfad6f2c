#include "muslin/physics/material.hpp"

#include <algorithm>
#include <array>
#include <vector>

#include "muslin/mesh/error.hpp"

namespace muslin {
namespace {

struct Field {
  std::string_view name;
  double Material::* member;
  double least, most;
};

constexpr std::array<Field, 8> kFields{{
    {"stretch_modulus", &Material::stretch_modulus, 1, 1e12},
    {"shear_modulus", &Material::shear_modulus, 0, 1e12},
    {"bending_modulus", &Material::bending_modulus, 0, 1e12},
    {"poisson_ratio", &Material::poisson_ratio, 0, 0.5},
    {"thickness", &Material::thickness, 1e-6, 1},
    {"density", &Material::density, 1e-4, 1e3},
    {"friction", &Material::friction, 0, 10},
    {"damping", &Material::damping, 0, 1e4},
}};

}  // namespace

const std::map<std::string, Material>& Material::presets() {
  static const std::map<std::string, Material> all{
      {"paper", {}},
      // As limp on 2.5 cm edges as the hinge of the solver that made the paper's data.
      {"gipc", {.bending_modulus = Material().bending_modulus / 50}},
      // Stretch, shear, bending, Poisson's ratio, thickness, density and friction.
      {"silk", {5e6, 1e5, 2.2e6, 0.49, 0.15e-3, 0.05, 0.25}},
      {"jersey", {1.5e5, 3e4, 1.3e5, 0.49, 0.6e-3, 0.18, 0.5}},
      {"cotton", {3e6, 1e5, 1e6, 0.49, 0.4e-3, 0.15, 0.45}},
      {"denim", {4e6, 2.5e5, 1.6e6, 0.49, 0.8e-3, 0.42, 0.55}},
      {"leather", {3e6, 1e6, 2.2e6, 0.49, 1.2e-3, 0.8, 0.6}},
  };
  return all;
}

void Material::set(const std::string& name, double value) {
  const auto* field = std::ranges::find(kFields, name, &Field::name);
  if (field == kFields.end()) {
    std::vector<std::string_view> names;
    for (const Field& known : kFields) names.push_back(known.name);
    throw Error("a material has no field '{}'; it has {}", name, fmt::join(names, ", "));
  }
  if (!(value >= field->least && value <= field->most)) {
    throw Error("the material's {} is {}; it must lie from {} to {}", name, value, field->least, field->most);
  }
  this->*field->member = value;
}

std::map<std::string, double> Material::fields() const {
  std::map<std::string, double> all;
  for (const Field& field : kFields) all[std::string(field.name)] = this->*field.member;
  return all;
}

}  // namespace muslin
