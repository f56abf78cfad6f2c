#include "muslin/physics/material.hpp"

#include <algorithm>
#include <array>

#include "muslin/mesh/error.hpp"

namespace muslin {
namespace {

struct Field {
  const char* name;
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

Material Material::from_fields(const std::map<std::string, double>& fields) {
  Material material;
  for (const auto& stated : fields) {
    const auto* field =
        std::find_if(kFields.begin(), kFields.end(), [&](const Field& f) { return stated.first == f.name; });
    if (field == kFields.end()) throw Error("a material has no field '{}'", stated.first);
    if (!(stated.second >= field->least && stated.second <= field->most)) {
      throw Error("the material's {} is {}; it must lie from {} to {}", field->name, stated.second, field->least,
                  field->most);
    }
    material.*field->member = stated.second;
  }
  return material;
}

std::map<std::string, double> Material::fields() const {
  std::map<std::string, double> all;
  for (const Field& field : kFields) all[field.name] = this->*field.member;
  return all;
}

}  // namespace muslin
