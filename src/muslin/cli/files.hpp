#pragma once

#include <filesystem>

#include "muslin/simulation/run.hpp"

// Picks readers and writers by a path's extension.
namespace muslin::cli {

// In lower case, with its dot.
std::string extension_of(const std::filesystem::path& path);

bool is_model(const std::filesystem::path& path);
Mesh read_mesh(const std::filesystem::path& path);

// A dataset file, or a mesh as one frame of cloth.
Trajectory read_run(const std::filesystem::path& path);

// Where a run goes. It refuses a bad path when it is made, before the work starts.
class Outputs {
 public:
  // `report` may be empty.
  Outputs(std::vector<std::filesystem::path> paths, std::filesystem::path report);

  // `truth` is the recorded run, if there is one to set beside ours.
  void write(const Run& run, const Trajectory* truth = nullptr) const;

 private:
  std::vector<std::filesystem::path> paths_;
  std::filesystem::path report_;
};

}  // namespace muslin::cli
