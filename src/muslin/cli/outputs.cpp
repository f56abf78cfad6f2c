#include "muslin/cli/outputs.hpp"

#include <algorithm>

#include "muslin/io/json_file.hpp"
#include "muslin/io/obj.hpp"
#include "muslin/mesh/error.hpp"
#include "muslin/preview/formats.hpp"

namespace muslin::cli {

namespace fs = std::filesystem;

Outputs::Outputs(std::vector<fs::path> paths, fs::path report) : paths_(std::move(paths)), report_(std::move(report)) {
  for (const fs::path& path : paths_) {
    check_run_output(path);
    if (!report_.empty() && fs::weakly_canonical(fs::absolute(path)) == fs::weakly_canonical(fs::absolute(report_))) {
      throw Error("{}: is named as both an output and the report", path.string());
    }
  }
  if (!report_.empty()) check_writable(report_);
}

Outputs Outputs::for_one_of_many(std::vector<fs::path> paths, const std::string& run_name) {
  for (fs::path& path : paths) {
    const std::string extension = path.extension();
    // The closing slash keeps a dot in the run's name from being taken for an extension.
    path = path.replace_extension() / (run_name + (extension.empty() ? "/" : extension));
  }
  return {std::move(paths), {}};
}

void Outputs::spare(const fs::path& input) const {
  const auto is_input = [&](const fs::path& path) {
    std::error_code absent;
    return fs::equivalent(path, input, absent);
  };
  // NAME.obj stands for the folder NAME.
  const auto replaces = [&](fs::path path) {
    return is_input(extension_of(path) == ".obj" ? path.replace_extension() : path);
  };
  if (is_input(report_) || std::ranges::any_of(paths_, replaces)) {
    throw Error("{}: is an input, and would be lost; write to another name", input.string());
  }
}

Run Outputs::attempt(const std::string& input, const std::function<Run()>& work) const {
  try {
    return blaming(input, work);
  } catch (const TangleError& error) {
    fs::path path = paths_[0].has_filename() ? fs::path(paths_[0]).replace_extension() : paths_[0].parent_path();
    path += ".tangle.obj";
    write_obj(path, error.place);
    throw Error("{}. {} shows the faces that cross", error.what(), path.string());
  }
}

void Outputs::write(const Run& run, const Trajectory* truth) const {
  for (const fs::path& path : paths_) write_run(path, run.trajectory, truth);
  if (!report_.empty()) write_json(report_, run.report);
}

}  // namespace muslin::cli
