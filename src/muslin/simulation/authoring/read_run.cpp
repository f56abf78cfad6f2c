#include "muslin/simulation/authoring/read_run.hpp"

#include "muslin/io/dataset.hpp"
#include "muslin/io/file.hpp"
#include "muslin/mesh/repair.hpp"
#include "muslin/simulation/authoring/scene_plan.hpp"

namespace muslin {

Trajectory read_run(const std::filesystem::path& path, const ImportOptions& options, const Notice& notice) {
  const std::string extension = extension_of(path);
  const auto is_run = [&] { return NpzReader(path).has("traj") || NpzReader(path).has("initial"); };
  if (extension == ".toml" || (extension == ".npz" && is_run())) {
    if (options.unit || options.up || options.fps || !options.clip.empty())
      throw Error("{}: is a whole scene; a unit, an up axis, a clip or a frame rate is for a mesh file", path.string());
    return extension == ".toml" ? build_scene(read_scene_plan(path), notice) : read_trajectory(path);
  }
  Imported imported = import_mesh(path, options);
  Trajectory run = static_scene(std::move(imported.mesh), {});
  if (!imported.poses.empty()) run.cloth = std::move(imported.poses);
  run.dt = imported.dt;
  if (!imported.seamed_uv.triangles.empty()) {
    run.authored = authored_cloth(run);
    run.authored->uv = std::move(imported.seamed_uv);
  }
  return run;
}

}  // namespace muslin
