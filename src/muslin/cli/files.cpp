#include "muslin/cli/files.hpp"

#include <algorithm>

#include "muslin/io/dataset.hpp"
#include "muslin/io/hub.hpp"
#include "muslin/io/obj.hpp"
#include "muslin/mesh/error.hpp"
#include "muslin/simulation/scene.hpp"

namespace muslin::cli {

namespace fs = std::filesystem;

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

Model load_model(const std::string& name) {
  return Model::load(name.starts_with(kHubPrefix) ? fetch_from_hub(name) : fs::path(name));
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

}  // namespace muslin::cli
