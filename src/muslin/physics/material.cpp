#include "muslin/physics/material.hpp"

#include <algorithm>
#include <array>
#include <vector>

#include "muslin/mesh/error.hpp"

namespace muslin {
namespace {

struct Field {
  std::string_view name;
  double Material::*member;
  double least, most;
};

constexpr std::array<Field, 7> kFields{{
    {"stretch_modulus", &Material::stretch_modulus, 1, 1e12},
    {"shear_modulus", &Material::shear_modulus, 0, 1e12},
    {"bending_modulus", &Material::bending_modulus, 0, 1e12},
    {"poisson_ratio", &Material::poisson_ratio, 0, 0.5},
    {"thickness", &Material::thickness, 1e-6, 1},
    {"density", &Material::density, 1e-4, 1e3},
    {"friction", &Material::friction, 0, 10},
}};

}  // namespace

Material Material::gipc() {
  Material material;
  material.bending_modulus /= 50;
  return material;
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
