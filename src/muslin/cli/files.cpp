#include "muslin/cli/files.hpp"

#include <algorithm>

#include "muslin/io/dataset.hpp"
#include "muslin/io/file.hpp"
#include "muslin/io/obj.hpp"
#include "muslin/mesh/error.hpp"
#include "muslin/preview/contact_sheet.hpp"
#include "muslin/simulation/scene.hpp"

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

std::string extension_of(const fs::path& path) {
  std::string extension = path.extension();
  std::transform(extension.begin(), extension.end(), extension.begin(),
                 [](unsigned char c) { return std::tolower(c); });
  return extension;
}

bool is_model(const fs::path& path) {
  const std::string extension = extension_of(path);
  return extension == ".safetensors" || extension == ".pt" || extension == ".pth";
}

Mesh read_mesh(const fs::path& path) {
  if (extension_of(path) != ".obj") throw Error("{}: a mesh must be an .obj file", path.string());
  return read_obj(path);
}

Trajectory read_run(const fs::path& path) {
  const std::string extension = extension_of(path);
  if (extension == ".npz") return read_trajectory(path);
  if (extension == ".obj") return static_scene(read_obj(path), {});
  throw Error("{}: Muslin reads runs from .npz files and meshes from .obj files", path.string());
}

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
  if (!report_.empty()) write_file(report_, run.report.to_json());
}

}  // namespace muslin::cli
