#include "muslin/cli/scene_flags.hpp"

#include "muslin/cli/console.hpp"
#include "muslin/io/dataset.hpp"
#include "muslin/physics/material_text.hpp"
#include "muslin/scenarios/scenario.hpp"
#include "muslin/simulation/setup.hpp"

namespace muslin::cli {
namespace {

Trajectory named_scene(const std::string& name) {
  if (const Scenario* scenario = find_scenario(name)) return scenario->demo();
  if (extension_of(name) == ".npz") return read_trajectory(name);
  if (name.empty()) throw Error("name a scene, or give a mesh with --cloth");
  throw Error(
      "{}: a scene is a .toml file, an .npz file, a folder or .txt list of those runs, drop, garment or grasp; give a "
      "mesh with --cloth",
      name);
}

}  // namespace

void SceneFlags::add_to(CLI::App& command, CLI::Option* named_scene) {
  const auto repeatable = [&](const char* flag, std::vector<std::string>& values, const char* help) {
    return command.add_option(flag, values, help)->allow_extra_args(false);
  };
  auto* cloth = repeatable("--cloth", cloths_, "A mesh; repeat it for more pieces");
  cloth->excludes(named_scene);
  repeatable("--rest", rests_, "The rest shape, if the cloth does not start in it; one for each --cloth")->needs(cloth);
  repeatable("--collider", colliders_, "A mesh, an animated file, an .npz cache or a folder of OBJ frames")
      ->needs(cloth);
  import_.add_to(command);
  for (const auto& [kind, options] : {std::pair("cloth", &cloth_import_), {"collider", &collider_import_}}) {
    add_unit(command, fmt::format("--{}-unit", kind), options->unit, "In place of --unit, and of what the file states");
    add_up(command, fmt::format("--{}-up", kind), options->up, "Likewise");
  }
  for (const char* flag :
       {"--unit", "--up", "--clip", "--fps", "--cloth-unit", "--cloth-up", "--collider-unit", "--collider-up"})
    command.get_option(flag)->needs(cloth);
  command.add_option("--settle", settle_, "Seconds to let the cloth settle before the first frame")
      ->check(CLI::Range(0.0, kLongestSettling));
  command.add_flag("--drop", placement_.drop, "Lift the cloth above the collider")->needs(cloth);
  command.add_option("--floor", placement_.floor, "Add a floor at this height")
      ->needs(cloth)
      ->check(CLI::Range(-1e6, 1e6));
  repeatable("--pin", pins_.fixed, "Vertices that stay put, such as 0,10-19 or 'y>1.2'")->delimiter(',')->needs(cloth);
  repeatable("--attach", pins_.attached, "Vertices that follow the collider, likewise")->delimiter(',')->needs(cloth);
  repeatable("--material", materials_,
             "A preset such as silk, cotton or denim, or changes such as friction=0.2,density=0.1; one, or one for "
             "each piece");
}

std::string SceneFlags::name() const { return fmt::format("{}", fmt::join(cloths_, " and ")); }

ScenePlan SceneFlags::plan(const std::string& name) const {
  if (cloths_.empty()) return extension_of(name) == ".toml" ? read_scene_plan(name) : ScenePlan();
  if (!rests_.empty() && rests_.size() != cloths_.size()) throw Error("give one --rest for each --cloth, or none");
  ScenePlan plan{{}, {}, pins_, placement_, {}, {}};
  for (size_t i = 0; i < cloths_.size(); ++i) {
    ClothPlan& cloth = plan.cloths.emplace_back();
    cloth.file = cloths_[i];
    cloth.import = {cloth_import_.unit, cloth_import_.up, import_.unit, import_.up};
    if (!rests_.empty()) cloth.rest = rests_[i];
  }
  for (const std::string& file : colliders_) {
    ColliderPlan& collider = plan.colliders.emplace_back();
    collider.file = file;
    collider.import = {collider_import_.unit, collider_import_.up, import_.unit, import_.up, import_.clip, import_.fps};
  }
  return plan;
}

Trajectory SceneFlags::load(const std::string& name, const ScenePlan& plan) const {
  Trajectory scene = plan.cloths.empty() ? named_scene(name) : build_scene(plan, print_notice);
  scene.surroundings.settle = settle_.value_or(scene.surroundings.settle);
  if (materials_.empty()) return scene;
  std::vector<Material> materials = blaming(name, [&] { return materials_of(scene); });
  if (materials_.size() != 1 && materials_.size() != materials.size()) {
    throw Error("give one --material, or one for each of the scene's {} pieces", materials.size());
  }
  for (size_t piece = 0; piece < materials.size(); ++piece) {
    materials[piece] =
        blaming("--material", [&] { return parse_material(materials_[piece % materials_.size()], materials[piece]); });
  }
  set_materials(scene, materials);
  return scene;
}

}  // namespace muslin::cli
