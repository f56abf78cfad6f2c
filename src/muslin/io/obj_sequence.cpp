#include <regex>

#include "muslin/io/file.hpp"
#include "muslin/io/obj.hpp"
#include "muslin/mesh/limits.hpp"
#include "muslin/mesh/parallel.hpp"

namespace muslin {
namespace {

namespace fs = std::filesystem;

constexpr size_t kFilesAtOnce = 32;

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
  blaming(folder,
          [&] { require_track_fits(static_cast<double>(paths.size()), static_cast<double>(first.vertices.size())); });
  const auto read_frame = [&](size_t i) {
    const Mesh mesh = read_obj(paths[i]);
    if (mesh.vertices.size() != first.vertices.size() || mesh.triangles.size() != first.triangles.size()) {
      throw Error("{}: has {} vertices and {} triangles, but {} has {} and {}; every frame must be of one mesh",
                  paths[i].string(), mesh.vertices.size(), mesh.triangles.size(), paths[0].filename().string(),
                  first.vertices.size(), first.triangles.size());
    }
    return to_frame(mesh.vertices);
  };
  MeshSequence sequence{first.triangles, {}};
  for (size_t done = 0; done < paths.size(); done += kFilesAtOnce) {
    std::vector<Frame> frames(std::min(kFilesAtOnce, paths.size() - done));
    parallel_jobs(frames.size(), [&](size_t i) { frames[i] = read_frame(done + i); });
    for (Frame& frame : frames) sequence.frames.push_back(std::move(frame));
  }
  return sequence;
}

}  // namespace muslin
