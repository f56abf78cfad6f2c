#include "muslin/io/npy_header.hpp"

#include <algorithm>
#include <array>
#include <charconv>

#include "muslin/mesh/error.hpp"

namespace muslin {
namespace {

constexpr size_t kMostDimensions = 64;  // as in NumPy
constexpr std::array<std::string_view, 12> kNumericTypes{"f2", "f4", "f8", "i1", "i2", "i4",
                                                         "i8", "u1", "u2", "u4", "u8", "b1"};

void skip_any(std::string_view& text, std::string_view characters) {
  text.remove_prefix(std::min(text.find_first_not_of(characters), text.size()));
}

// The dict from this key's value onward.
std::string_view value_of(std::string_view dict, std::string_view key, const std::string& where) {
  const size_t at = dict.find(key);
  const size_t colon = dict.find(':', at);
  if (colon == std::string_view::npos) throw Error("{} has no '{}' in its header", where, key);
  dict.remove_prefix(colon + 1);
  skip_any(dict, " ");
  return dict;
}

Shape parse_shape(std::string_view text, const std::string& where) {
  Shape shape;
  if (!text.starts_with('(')) throw Error("{} has a malformed shape", where);
  for (skip_any(text, "( "); !text.starts_with(')'); skip_any(text, "L, ")) {
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), shape.emplace_back());
    if (error != std::errc() || shape.back() < 0 || shape.size() > kMostDimensions) {
      throw Error("{} has a malformed shape", where);
    }
    text.remove_prefix(end - text.data());
  }
  return shape;
}

}  // namespace

NpyHeader parse_npy_header(std::string_view dict, const std::string& where) {
  const std::string_view quoted = value_of(dict, "descr", where);  // such as '<f4'
  if (quoted.size() < 5 || quoted[0] != quoted[4] || std::ranges::count(kNumericTypes, quoted.substr(2, 2)) == 0) {
    throw Error("{} does not hold plain numbers; save it as floats, integers or booleans", where);
  }
  return {.kind = quoted[2],
          .item_size = quoted[3] - '0',
          .big_endian = quoted[1] == '>',
          .fortran_order = value_of(dict, "fortran_order", where).starts_with("True"),
          .shape = parse_shape(value_of(dict, "shape", where), where)};
}

std::string npy_preamble(std::string_view type, const Shape& shape) {
  constexpr size_t kAlignment = 64;
  std::string dict = fmt::format("{{'descr': '{}', 'fortran_order': False, 'shape': {}, }}", type, shape_text(shape));
  dict.append(kAlignment - 1 - (kNpyMagic.size() + 4 + dict.size()) % kAlignment, ' ') += '\n';
  const std::string version_and_length{1, 0, static_cast<char>(dict.size()), static_cast<char>(dict.size() >> 8)};
  return std::string(kNpyMagic) + version_and_length + dict;
}

}  // namespace muslin
