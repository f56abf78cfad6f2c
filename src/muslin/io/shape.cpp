#include "muslin/io/shape.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace muslin {

std::optional<int64_t> element_count(std::span<const int64_t> shape) {
  constexpr int64_t kLargest = int64_t{1} << 56;
  int64_t product = 1;  // of the sizes above zero, so that an empty array's other sizes are bounded too
  for (const int64_t size : shape) {
    if (size < 0 || size > kLargest / product) return std::nullopt;
    product *= std::max<int64_t>(size, 1);
  }
  return std::ranges::count(shape, 0) > 0 ? 0 : product;
}

std::string shape_text(std::span<const int64_t> shape) {
  return fmt::format("({}{})", fmt::join(shape, ", "), shape.size() == 1 ? "," : "");
}

}  // namespace muslin
