#include "muslin/cli/outputs.hpp"

#include <algorithm>

#include "muslin/cli/files.hpp"
#include "muslin/io/dataset.hpp"
#include "muslin/io/json_file.hpp"
#include "muslin/io/obj.hpp"
#include "muslin/mesh/error.hpp"
#include "muslin/preview/contact_sheet.hpp"

namespace muslin::cli {
namespace {

namespace fs = std::filesystem;

constexpr const char* kFirstFrame = "frame_0000.obj";

void write_cloth_sequence(const fs::path& folder, const Trajectory& run, size_t frames) {
  write_obj_sequence(folder, run.rest.triangles, run.rest.uv,
                     std::span(run.cloth).first(std::min(frames, run.cloth.size())));
}

// The layout of the authors' rollouts.
void write_rollout_folder(const fs::path& folder, const Trajectory& run, const Trajectory* truth) {
  const size_t frames = run.cloth.size();
  write_cloth_sequence(folder / "pred", run, frames);
  if (truth != nullptr) write_cloth_sequence(folder / "gt", *truth, frames);
  if (run.collider_triangles.empty()) return;
  std::vector<Frame> poses;
  for (size_t frame = 0; frame < frames; ++frame) poses.push_back(run.collider_at(frame));
  write_obj_sequence(folder / "collision", run.collider_triangles, {}, poses);
}

}  // namespace

Outputs::Outputs(std::vector<fs::path> paths, fs::path report) : paths_(std::move(paths)), report_(std::move(report)) {
  for (const fs::path& path : paths_) {
    const std::string extension = extension_of(path);
    if (extension == ".npz" || extension == ".png") {
      check_writable(path);
    } else if (extension == ".obj") {
      check_writable(fs::path(path).replace_extension() / kFirstFrame);
    } else if (extension.empty() && !path.empty()) {
      check_writable(path / "pred" / kFirstFrame);
    } else {
      throw Error("{}: an output must end in .npz, .png or .obj, or be a folder", path.string());
    }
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
  // NAME.obj stands for a folder, so a mesh of that name is safe.
  const auto replaces = [&](const fs::path& path) { return extension_of(path) != ".obj" && is_input(path); };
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
  for (const fs::path& path : paths_) {
    const std::string extension = extension_of(path);
    if (extension == ".npz") {
      write_trajectory(path, run.trajectory);
    } else if (extension == ".png") {
      write_contact_sheet(path, run.trajectory);
    } else if (extension == ".obj") {
      write_cloth_sequence(fs::path(path).replace_extension(), run.trajectory, run.trajectory.cloth.size());
    } else {
      write_rollout_folder(path, run.trajectory, truth);
    }
  }
  if (!report_.empty()) write_json(report_, run.report);
}

}  // namespace muslin::cli
