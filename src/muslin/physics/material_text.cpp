#include "muslin/physics/material_text.hpp"

#include <sstream>

#include "muslin/mesh/error.hpp"

namespace muslin {
namespace {

void apply(std::string item, MaterialRange& range) {
  std::erase(item, ' ');
  if (Material::presets().contains(item)) {
    range.low = range.high = Material::presets().at(item);
    return;
  }
  std::istringstream words(item);
  std::string name;
  double low = 0;
  std::getline(words, name, '=') >> low;
  double high = low;
  if (!words.eof() && words.get() == ':') words >> high;
  if (words.fail() || !words.eof() || high < low) {
    std::string presets;
    for (const auto& [preset, material] : Material::presets()) presets += preset + ", ";
    throw Error("'{}' is not {}FIELD=VALUE or FIELD=LOW:HIGH", item, presets);
  }
  range.low.set(name, low);
  range.high.set(name, high);
}

}  // namespace

MaterialRange parse_material_range(const std::string& text, const Material& base) {
  MaterialRange range{base, base};
  std::istringstream items(text);
  for (std::string item; std::getline(items, item, ',');) apply(item, range);
  return range;
}

Material parse_material(const std::string& text, const Material& base) {
  const MaterialRange range = parse_material_range(text, base);
  if (range.low.fields() != range.high.fields()) throw Error("only generate takes a range of values");
  return range.low;
}

}  // namespace muslin
