#include <regex>

#include "muslin/io/file.hpp"
#include "muslin/io/obj.hpp"
#include "muslin/mesh/error.hpp"
#include "muslin/mesh/parallel.hpp"

namespace muslin {
namespace {

namespace fs = std::filesystem;

// With every number padded to one width, the order of the text is the natural one.
std::string with_padded_numbers(const std::string& name) {
  static const std::regex kNumber("[0-9]+"), kWide("0*([0-9]{20})");
  return std::regex_replace(std::regex_replace(name, kNumber, std::string(20, '0') + "$&"), kWide, "$1");
}

}  // namespace

std::vector<fs::path> obj_files_in(const fs::path& folder) {
  std::vector<std::pair<std::string, fs::path>> by_name;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    const fs::path& path = entry.path();
    if (extension_of(path) == ".obj" && !path.filename().string().starts_with('.'))
      by_name.emplace_back(with_padded_numbers(path.filename()), path);
  }
  if (by_name.empty()) throw Error("{}: holds no .obj meshes", folder.string());
  std::ranges::sort(by_name);
  std::vector<fs::path> paths;
  for (const auto& [name, path] : by_name) paths.push_back(path);
  return paths;
}

MeshSequence read_obj_sequence(const fs::path& folder) {
  const std::vector<fs::path> paths = obj_files_in(folder);
  const Mesh first = read_obj(paths[0]);
  MeshSequence sequence{first.triangles, std::vector<Frame>(paths.size())};
  parallel_jobs(paths.size(), [&](size_t i) {
    const Mesh mesh = read_obj(paths[i]);
    if (mesh.vertices.size() != first.vertices.size() || mesh.triangles.size() != first.triangles.size()) {
      throw Error("{}: has {} vertices and {} triangles, but {} has {} and {}; every frame must be of one mesh",
                  paths[i].string(), mesh.vertices.size(), mesh.triangles.size(), paths[0].filename().string(),
                  first.vertices.size(), first.triangles.size());
    }
    sequence.frames[i] = to_frame(mesh.vertices);
  });
  return sequence;
}

}  // namespace muslin
