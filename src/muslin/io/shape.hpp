#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace muslin {

using Shape = std::vector<int64_t>;

// Empty if a size is negative or the product is too large to count in bytes.
std::optional<int64_t> element_count(std::span<const int64_t> shape);

// As Python writes a tuple: (), (4,), (4, 3).
std::string shape_text(std::span<const int64_t> shape);

}  // namespace muslin
