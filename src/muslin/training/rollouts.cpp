#include "muslin/training/rollouts.hpp"

#include "muslin/io/dataset.hpp"
#include "muslin/io/obj.hpp"
#include "muslin/mesh/error.hpp"

namespace muslin {

namespace fs = std::filesystem;

fs::path find_rollout(const fs::path& folder, const std::string& name, bool is_only_run) {
  for (const fs::path& path : {folder / (name + ".npz"), folder / name}) {
    if (fs::exists(path)) return path;
  }
  if (is_only_run) return folder;
  throw Error("{0}: holds neither {1}.npz nor a folder {1}", folder.string(), name);
}

Trajectory read_rollout(const fs::path& path, Trajectory truth) {
  Track poses;
  if (fs::is_directory(path)) {
    truth.cloth = read_obj_sequence(fs::is_directory(path / "pred") ? path / "pred" : path).frames;
    if (fs::is_directory(path / "collision")) poses = read_obj_sequence(path / "collision").frames;
  } else {
    truth.cloth = read_cloth_frames(path);
    if (NpzReader(path).has("collision_triangles")) poses = read_animated_collider(path).collider;
  }
  if (truth.cloth.vertices() != truth.rest.vertices.size()) {
    throw Error("{}: has {} vertices, and its recorded run has {}", path.string(), truth.cloth.vertices(),
                truth.rest.vertices.size());
  }
  // A collider that yielded did so in each run in its own way.
  if (!poses.empty() && poses.vertices() == truth.collider.vertices()) truth.collider = std::move(poses);
  return truth;
}

}  // namespace muslin
