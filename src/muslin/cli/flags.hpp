#pragma once

#include <CLI/CLI.hpp>

#include "muslin/io/run_list.hpp"
#include "muslin/simulation/options.hpp"
#include "muslin/simulation/prepare.hpp"

// Flags that several commands share.
namespace muslin::cli {

void add_threads(CLI::App& command);
void add_device(CLI::App& command, Device& device);

// Picks runs from files, folders and lists.
class RunFlags {
 public:
  void add_to(CLI::App& command);
  bool has_split() const { return !split_.empty(); }

  // Throws if there is none.
  RunList select(const std::vector<std::string>& sources) const;

 private:
  std::string split_;
  std::string part_ = "test";
};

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
  Device device_ = Device::cpu;
};

}  // namespace muslin::cli
