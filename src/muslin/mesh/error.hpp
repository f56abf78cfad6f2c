#pragma once

#include <fmt/format.h>

#include <stdexcept>
#include <utility>

namespace muslin {

// Input that Muslin cannot use. The message says where, what, and what to do about it.
class Error : public std::runtime_error {
 public:
  template <class... Args>
  explicit Error(fmt::format_string<Args...> message, Args&&... args)
      : std::runtime_error(fmt::format(message, std::forward<Args>(args)...)) {}
};

}  // namespace muslin
