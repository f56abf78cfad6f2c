#pragma once

#include <filesystem>

#include "muslin/simulation/run.hpp"

namespace muslin::cli {

// Where a run goes, in the formats that the paths' extensions pick. It refuses a bad path when it is made, before the
// work starts.
class Outputs {
 public:
  // `report` may be empty.
  Outputs(std::vector<std::filesystem::path> paths, std::filesystem::path report);

  // Where one of many runs goes: NAME.npz stands for NAME/RUN.npz, and likewise for the other formats.
  static Outputs for_one_of_many(std::vector<std::filesystem::path> paths, const std::string& run_name);

  // Throws if writing would replace this file.
  void spare(const std::filesystem::path& input) const;

  // Whether any of the formats sets a recorded run beside ours.
  bool show_truth() const;

  // Throws if a format might not hold a run of so many frames from the scene.
  void check_size(const Trajectory& scene, size_t frames, const Trajectory* truth) const;

  // Runs work on this input, and names the input in its errors. If the cloth cannot be untangled, NAME.tangle.obj,
  // beside the first output, shows where.
  Run attempt(const std::string& input, const std::function<Run()>& work) const;

  // `truth` is the recorded run, if there is one to set beside ours. One output that fails does not stop the others,
  // and a run that was interrupted replaces nothing.
  void write(const Run& run, const Trajectory* truth = nullptr) const;

 private:
  std::vector<std::filesystem::path> paths_;
  std::filesystem::path report_;
};

}  // namespace muslin::cli
