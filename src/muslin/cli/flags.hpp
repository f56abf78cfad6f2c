#pragma once

#include <CLI/CLI.hpp>

#include "muslin/simulation/options.hpp"

// Flags that several commands share.
namespace muslin::cli {

constexpr int kMostFrames = 1'000'000;

void add_threads(CLI::App& command);

class EngineFlags {
 public:
  void add_to(CLI::App& command);

  // Loads the model, and refuses flags that contradict each other.
  Options options() const;

 private:
  std::string engine_ = "neural";
  std::string model_;
  std::optional<int> relax_;
  bool no_guard_ = false;
  std::optional<double> tolerance_;
  std::string precision_ = "float32";
  std::string device_ = "cpu";
};

}  // namespace muslin::cli
