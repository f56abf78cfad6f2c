#pragma once

#include <fmt/format.h>

#include <stdexcept>
#include <string>
#include <utility>

namespace muslin {

// Input that Muslin cannot use. The message says where, what, and what to do about it.
class Error : public std::runtime_error {
 public:
  template <class... Args>
  explicit Error(fmt::format_string<Args...> message, Args&&... args)
      : std::runtime_error(fmt::format(message, std::forward<Args>(args)...)) {}
};

// Runs work whose errors are about this input, and puts its name in front of them.
template <class Work>
auto blaming(const std::string& input, const Work& work) {
  try {
    return work();
  } catch (const Error& error) {
    throw Error("{}: {}", input, error.what());
  }
}

}  // namespace muslin
