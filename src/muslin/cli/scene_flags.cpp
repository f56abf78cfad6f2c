#include "muslin/cli/scene_flags.hpp"

#include <regex>

#include "muslin/cli/files.hpp"
#include "muslin/cli/material_flag.hpp"
#include "muslin/io/dataset.hpp"
#include "muslin/mesh/error.hpp"
#include "muslin/scenarios/scenario.hpp"
#include "muslin/simulation/setup.hpp"

namespace muslin::cli {
namespace {

// Each choice is an index, a range such as 10-19, or a bound such as y>1.2.
std::vector<int> chosen_vertices(const char* flag, const std::vector<std::string>& choices, const Frame& cloth) {
  static const std::regex kRange(R"(\s*(\d{1,9})(?:-(\d{1,9}))?\s*)");
  static const std::regex kBound(R"(\s*([xyz])\s*([<>])\s*([-+]?\d{0,9}\.?\d{1,30})\s*)");
  std::vector<int> chosen;
  for (const std::string& choice : choices) {
    const size_t before = chosen.size();
    if (std::smatch parts; std::regex_match(choice, parts, kRange)) {
      const int last = std::stoi(parts[parts[2].matched ? 2 : 1]);
      if (last >= std::ssize(cloth))
        throw Error("{} {}: the cloth has {} vertices, counted from 0", flag, choice, cloth.size());
      for (int v = std::stoi(parts[1]); v <= last; ++v) chosen.push_back(v);
    } else if (std::regex_match(choice, parts, kBound)) {
      const int axis = parts.str(1)[0] - 'x';
      const float bound = std::stof(parts[3]);
      for (int v = 0; v < std::ssize(cloth); ++v) {
        if (parts[2] == ">" ? cloth[v][axis] > bound : cloth[v][axis] < bound) chosen.push_back(v);
      }
    } else {
      throw Error("{} {}: write an index, a range such as 10-19, or a bound such as 'y>1.2'", flag, choice);
    }
    if (chosen.size() == before) throw Error("{} {}: that holds no vertex", flag, choice);
  }
  std::ranges::sort(chosen);
  chosen.erase(std::unique(chosen.begin(), chosen.end()), chosen.end());
  return chosen;
}

Trajectory named_scene(const std::string& name) {
  if (const Scenario* scenario = find_scenario(name)) return scenario->demo();
  if (extension_of(name) == ".npz") return read_trajectory(name);
  if (name.empty()) throw Error("name a scene, or give a mesh with --cloth");
  throw Error(
      "{}: a scene is an .npz file, a folder or .txt list of them, drop, garment or grasp; give a mesh with --cloth",
      name);
}

}  // namespace

void SceneFlags::add_to(CLI::App& command, CLI::Option* named_scene) {
  const auto repeatable = [&](const char* flag, std::vector<std::string>& values, const char* help) {
    return command.add_option(flag, values, help)->allow_extra_args(false);
  };
  auto* cloth = repeatable("--cloth", cloths_, "An OBJ mesh, in metres with Y up; repeat it for more pieces");
  cloth->excludes(named_scene);
  repeatable("--rest", rests_, "The rest shape, if the cloth does not start in it; one for each --cloth")->needs(cloth);
  command.add_option("--collider", collider_, "An OBJ mesh that stands still, or an .npz that animates one")
      ->needs(cloth);
  command.add_flag("--drop", placement_.drop, "Lift the cloth above the collider")->needs(cloth);
  command.add_option("--floor", placement_.floor, "Add a floor at this height")
      ->needs(cloth)
      ->check(CLI::Range(-1e6, 1e6));
  repeatable("--pin", pins_, "Vertices that stay put, such as 0,10-19 or 'y>1.2'")->delimiter(',')->needs(cloth);
  repeatable("--attach", attached_, "Vertices that follow the collider, likewise")->delimiter(',')->needs(cloth);
  repeatable("--material", materials_,
             "A preset such as silk, cotton or denim, or changes such as friction=0.2,density=0.1; one, or one for each piece");
}

std::string SceneFlags::name() const { return fmt::format("{}", fmt::join(cloths_, " and ")); }

std::vector<std::string> SceneFlags::files() const {
  std::vector<std::string> all = cloths_;
  all.insert(all.end(), rests_.begin(), rests_.end());
  all.push_back(collider_);
  return all;
}

Trajectory SceneFlags::from_meshes() const {
  if (!rests_.empty() && rests_.size() != cloths_.size()) throw Error("give one --rest for each --cloth, or none");
  std::vector<Piece> pieces;
  for (size_t i = 0; i < cloths_.size(); ++i) {
    Piece& piece = pieces.emplace_back(read_mesh(cloths_[i]));
    if (rests_.empty()) continue;
    piece.rest = read_mesh(rests_[i]).vertices;
    if (piece.rest.size() != piece.mesh.vertices.size()) {
      throw Error("{}: has {} vertices, and {} has {}; a rest shape needs the cloth's, in the same order", rests_[i],
                  piece.rest.size(), cloths_[i], piece.mesh.vertices.size());
    }
  }
  Trajectory scene = extension_of(collider_) == ".npz" ? read_animated_collider(collider_)
                                                       : standing(collider_.empty() ? Mesh() : read_mesh(collider_));
  scene = dressed(std::move(scene), pieces, placement_);
  scene.pins = chosen_vertices("--pin", pins_, scene.cloth[0]);
  scene.attached = chosen_vertices("--attach", attached_, scene.cloth[0]);
  return scene;
}

Trajectory SceneFlags::load(const std::string& name) const {
  Trajectory scene = cloths_.empty() ? named_scene(name) : from_meshes();
  if (materials_.empty()) return scene;
  std::vector<Material> materials = blaming(name, [&] { return materials_of(scene); });
  if (materials_.size() != 1 && materials_.size() != materials.size()) {
    throw Error("give one --material, or one for each of the scene's {} pieces", materials.size());
  }
  for (size_t piece = 0; piece < materials.size(); ++piece) {
    materials[piece] = parse_material(materials_[piece % materials_.size()], materials[piece]);
  }
  set_materials(scene, materials);
  return scene;
}

}  // namespace muslin::cli
