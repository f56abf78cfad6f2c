#include "muslin/cli/outputs.hpp"

#include <algorithm>

#include "muslin/io/json_file.hpp"
#include "muslin/io/obj.hpp"
#include "muslin/mesh/error.hpp"
#include "muslin/preview/formats.hpp"

namespace muslin::cli {

namespace fs = std::filesystem;

namespace {

// NAME.obj stands for the folder NAME.
fs::path written_for(fs::path output) { return extension_of(output) == ".obj" ? output.replace_extension() : output; }

// The output itself if nothing is there, and else NAME-partial1.EXT or the next such name that is free.
fs::path free_name(const fs::path& output) {
  const bool is_folder = !output.has_filename();
  const fs::path stem = is_folder ? output.parent_path() : fs::path(output).replace_extension();
  fs::path name = output;
  for (int number = 1; fs::exists(written_for(name)); ++number)
    name = fmt::format("{}-partial{}{}", stem.string(), number, is_folder ? "/" : output.extension().string());
  return name;
}

}  // namespace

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
  if (is_input(report_) || std::ranges::any_of(paths_, is_input, written_for)) {
    throw Error("{}: is an input, and would be lost; write to another name", input.string());
  }
}

bool Outputs::show_truth() const { return std::ranges::any_of(paths_, shows_truth); }

void Outputs::check_size(const Trajectory& scene, size_t frames, const Trajectory* truth) const {
  for (const fs::path& path : paths_) check_run_size(path, scene, frames, truth);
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
  std::vector<std::string> failures;
  const auto attempt_at = [&](const fs::path& wanted, const auto& write_to) {
    const fs::path path = run.is_cut_short ? free_name(wanted) : wanted;
    try {
      write_to(path);
      if (run.is_cut_short)
        fmt::print(stderr, "interrupted: {} has the first {} frames\n", path.string(), run.trajectory.cloth.size());
    } catch (const Error& error) {
      failures.emplace_back(error.what());
    }
  };
  for (const fs::path& output : paths_)
    attempt_at(output, [&](const fs::path& path) { write_run(path, run.trajectory, truth); });
  if (!report_.empty()) attempt_at(report_, [&](const fs::path& path) { write_json(path, run.report); });
  if (!failures.empty()) throw Error("{}", fmt::join(failures, "\nmuslin: "));
}

}  // namespace muslin::cli
