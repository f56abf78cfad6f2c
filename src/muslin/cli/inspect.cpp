#include "muslin/cli/commands.hpp"
#include "muslin/cli/console.hpp"
#include "muslin/cli/files.hpp"
#include "muslin/cli/flags.hpp"
#include "muslin/mesh/defects.hpp"
#include "muslin/mesh/error.hpp"
#include "muslin/mesh/repair.hpp"
#include "muslin/simulation/authoring/read_run.hpp"
#include "muslin/simulation/setup.hpp"

namespace muslin::cli {
namespace {

void describe_model(const Model& model) {
  fmt::print("parameters: {}\nsettings: {}\n", model.parameter_count(), model.config().to_json());
  for (const auto& [key, note] : model.notes) fmt::print("{}: {}\n", key, note);
}

void describe_mesh(const char* name, const Mesh& mesh, bool guess_unit) {
  fmt::print("{}: {} vertices, {} triangles{}\n", name, mesh.vertices.size(), mesh.triangles.size(),
             mesh.uv.empty() ? "" : ", with UVs");
  if (mesh.triangles.empty()) return;
  const Vec3 size = bounds(mesh.vertices).sizes();
  fmt::print("  size: {:.4g} x {:.4g} x {:.4g}{}{}\n", size.x(), size.y(), size.z(), guess_unit ? ", likely in " : "",
             guess_unit ? likely_unit(size.maxCoeff()) : "");
  const Defects defects = find_defects(mesh);
  fmt::print("  edges: {} on a border, {} with more than two faces\n", defects.border_edges, defects.branching_edges);
  fmt::print("  faces: {} without area, {} repeated\n", defects.degenerate_faces, defects.repeated_faces);
  fmt::print("  vertices: {} loose, {} repeated\n", defects.loose_vertices, defects.repeated_vertices);
}

void describe_crossings(const Trajectory& run) {
  const Surfaces surfaces = surfaces_of(run);
  BroadPhase broad_phase(surfaces);
  size_t self = 0;
  size_t collider = 0;
  size_t frames = 0;
  std::string first;
  for (size_t frame = 0; frame < run.cloth.size(); ++frame) {
    const Crossings found = count_crossings(broad_phase, positions_at(run, frame));
    self += found.self;
    collider += found.collider;
    if (found.total() == 0 || frames++ > 0) continue;
    first = fmt::format("first in frame {}, near ({:.4g}, {:.4g}, {:.4g})", frame, found.example.x(), found.example.y(),
                        found.example.z());
  }
  fmt::print("crossings: {}\n", self + collider);
  if (frames > 0)
    fmt::print("  {} with itself and {} with the collider, in {} frames\n  {}\n", self, collider, frames, first);
}

void inspect(const std::filesystem::path& path, const ImportOptions& options) {
  if (is_model(path)) return describe_model(*model_named(path));
  Trajectory run = read_run(path, options, print_notice);
  const std::string extension = extension_of(path);
  if (run.cloth.size() > 1 || extension == ".npz") fmt::print("frames: {}, {:.4g} s apart\n", run.cloth.size(), run.dt);
  if (extension == ".npz" || extension == ".toml") {
    describe_mesh("cloth", run.rest, true);
    describe_mesh(run.collider.size() > 1 ? "moving collider" : "collider",
                  {to_points(run.collider.front()), run.collider_triangles, {}}, false);
  } else {
    describe_mesh("mesh", run.rest, true);
    const Imported file = import_mesh(path, {.clip = "none"});
    if (file.stated_unit) fmt::print("stated unit: {:.6g} m\n", *file.stated_unit);
    if (!file.clips.empty()) fmt::print("clips: '{}'\n", fmt::join(file.clips, "', '"));
    // Seams touch themselves, but are welded before any run.
    repair_cloth(run);
  }
  describe_crossings(run);
}

}  // namespace

void add_inspect(CLI::App& app) {
  const auto path = std::make_shared<std::string>();
  CLI::App& command = *app.add_subcommand("inspect", "Show a file's sizes, defects and crossings");
  command.add_option("file", *path, "A run, a scene, a mesh, an animation or a model")->required();
  const auto import = std::make_shared<ImportFlags>();
  import->add_to(command);
  add_threads(command);
  command.callback([path, import] { inspect(*path, import->for_one_file()); });
}

}  // namespace muslin::cli
