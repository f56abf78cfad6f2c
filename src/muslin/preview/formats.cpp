#include "muslin/preview/formats.hpp"

#include "muslin/io/dataset.hpp"
#include "muslin/io/export/export.hpp"
#include "muslin/io/file.hpp"
#include "muslin/io/obj.hpp"
#include "muslin/mesh/error.hpp"
#include "muslin/preview/contact_sheet.hpp"
#include "muslin/preview/gif.hpp"
#include "muslin/preview/viewer.hpp"

namespace muslin {
namespace {

namespace fs = std::filesystem;

constexpr const char* kFirstFrame = "frame_0000.obj";

const std::map<std::string, void (*)(const fs::path&, const Trajectory&)> kPlainWriters{
    {".npz", write_trajectory}, {".png", write_contact_sheet}, {".gif", write_gif},
    {".usda", write_usda},      {".glb", write_glb},           {".pc2", write_pc2}};

void write_sequence(const fs::path& folder, const Exported& mesh, size_t frames) {
  write_obj_sequence(folder, mesh.topology.triangles, mesh.topology.uv, frames,
                     [&](size_t frame) { return mesh.at(frame); });
}

// The layout of the authors' rollouts.
void write_rollout_folder(const fs::path& folder, const Trajectory& run, const Trajectory* truth) {
  const size_t frames = run.cloth.size();
  const std::vector<Exported> meshes = Exported::all_of(run);
  write_sequence(folder / "pred", meshes[0], frames);
  if (truth != nullptr)
    write_sequence(folder / "gt", Exported::cloth_of(*truth), std::min(frames, truth->cloth.size()));
  if (meshes.size() > 1) write_sequence(folder / "collision", meshes[1], frames);
}

}  // namespace

void check_run_output(const fs::path& path) {
  const std::string extension = extension_of(path);
  if (kPlainWriters.contains(extension) || extension == ".html") return check_writable(path);
  if (extension == ".obj") return check_writable(fs::path(path).replace_extension() / kFirstFrame);
  if (extension.empty() && !path.empty()) return check_writable(path / "pred" / kFirstFrame);
  throw Error("{}: an output must end in .npz, .usda, .glb, .pc2, .obj, .html, .gif or .png, or be a folder",
              path.string());
}

bool shows_truth(const fs::path& path) { return extension_of(path) == ".html" || extension_of(path).empty(); }

void check_run_size(const fs::path& path, Trajectory scene, size_t frames, const Trajectory* truth) {
  // A collider that has once moved or yielded may be yielding in every later frame.
  if (scene.collider.size() > 1 || !scene.collider_target.empty()) scene.collider.resize(frames);
  if (extension_of(path) == ".glb") check_glb_size(path, scene, frames);
  if (extension_of(path) == ".html") check_viewer_size(path, scene, frames, truth);
}

void write_run(const fs::path& path, const Trajectory& run, const Trajectory* truth) {
  check_run_output(path);
  const std::string extension = extension_of(path);
  if (kPlainWriters.contains(extension)) return kPlainWriters.at(extension)(path, run);
  if (extension == ".html") return write_viewer(path, run, truth);
  if (extension == ".obj")
    return write_sequence(fs::path(path).replace_extension(), Exported::cloth_of(run), run.cloth.size());
  write_rollout_folder(path, run, truth);
}

}  // namespace muslin
