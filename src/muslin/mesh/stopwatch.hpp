#pragma once

#include <chrono>
#include <map>
#include <string>

namespace muslin {

// Milliseconds spent, by name of stage.
using StageTimes = std::map<std::string, double>;

class Stopwatch {
 public:
  // Milliseconds since the last lap, or since it was made.
  double lap() {
    const auto earlier = last_;
    last_ = std::chrono::steady_clock::now();
    return std::chrono::duration<double, std::milli>(last_ - earlier).count();
  }

 private:
  std::chrono::steady_clock::time_point last_ = std::chrono::steady_clock::now();
};

}  // namespace muslin
