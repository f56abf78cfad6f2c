#pragma once

#include "muslin/scenarios/generate.hpp"

// The text of --material: items between commas, each a preset's name or FIELD=VALUE.
namespace muslin::cli {

Material parse_material(const std::string& text, const Material& base);

// A value may also be LOW:HIGH.
MaterialRange parse_material_range(const std::string& text, const Material& base = {});

}  // namespace muslin::cli
