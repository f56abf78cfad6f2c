#pragma once

#include <fmt/format.h>

#include <exception>
#include <functional>
#include <string>
#include <utility>

namespace muslin {

// Input that Muslin cannot use. The message says where, what, and what to do about it.
class Error : public std::exception {
 public:
  template <class... Args>
  explicit Error(fmt::format_string<Args...> message, Args&&... args)
      : message_(fmt::format(message, std::forward<Args>(args)...)) {}

  const char* what() const noexcept override { return message_.c_str(); }

  void blame(const std::string& input) { message_ = input + ": " + message_; }

 private:
  std::string message_;
};

// Told what the user should know, but that is no error.
using Notice = std::function<void(const std::string&)>;

// Runs work whose errors are about this input, and puts its name in front of them.
template <class Work>
auto blaming(const std::string& input, const Work& work) {
  try {
    return work();
  } catch (Error& error) {
    error.blame(input);
    throw;
  }
}

}  // namespace muslin
