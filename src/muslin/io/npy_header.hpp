#pragma once

#include <string>
#include <string_view>

#include "muslin/io/shape.hpp"

// A .npy file is a magic string, a version, the header's length, a Python dict as the header, then the values.
namespace muslin {

inline constexpr std::string_view kNpyMagic = "\x93NUMPY";

struct NpyHeader {
  char kind = 'f';    // f float, i signed, u unsigned, b bool
  int item_size = 4;  // bytes
  bool big_endian = false;
  bool fortran_order = false;
  Shape shape;
};

// Errors begin with `where`.
NpyHeader parse_npy_header(std::string_view dict, const std::string& where);

// Everything that precedes the values of a row-major array.
std::string npy_preamble(std::string_view type, const Shape& shape);

}  // namespace muslin
