#pragma once

#include "muslin/physics/material.hpp"

// Materials as people type them: presets and FIELD=VALUE between commas, applied to a base in order.
namespace muslin {

struct MaterialRange {
  Material low, high;
};

// FIELD=LOW:HIGH gives a range.
MaterialRange parse_material_range(const std::string& text, const Material& base = {});

Material parse_material(const std::string& text, const Material& base = {});

}  // namespace muslin
