#include "muslin/simulation/simulate.hpp"

#include "muslin/cli/commands.hpp"
#include "muslin/cli/console.hpp"
#include "muslin/cli/files.hpp"
#include "muslin/cli/flags.hpp"
#include "muslin/io/dataset.hpp"
#include "muslin/physics/material.hpp"
#include "muslin/scenarios/drop.hpp"
#include "muslin/simulation/scene.hpp"

namespace muslin::cli {
namespace {

constexpr size_t kDefaultFrames = 240;
constexpr int kDemoVertices = 3600;

struct SimulateCommand {
  std::string scene_name, cloth, collider, material, report;
  std::vector<std::string> outputs;
  Placement placement;
  std::optional<int> frames;
  EngineFlags engine;

  Trajectory load_scene() const {
    if (!cloth.empty()) {
      Mesh cloth_mesh = read_mesh(cloth);
      return static_scene(std::move(cloth_mesh), collider.empty() ? Mesh() : read_mesh(collider), placement);
    }
    if (scene_name == "drop") return demo_drop_scene(kDemoVertices);
    if (extension_of(scene_name) == ".npz") return read_trajectory(scene_name);
    if (scene_name.empty()) throw Error("name a scene, or give a mesh with --cloth");
    throw Error("{}: a scene is an .npz file or 'drop'; give a mesh with --cloth", scene_name);
  }

  void run() const {
    const Outputs destinations({outputs.begin(), outputs.end()}, report);
    const Options options = engine.options();
    Trajectory scene = load_scene();
    if (!material.empty()) scene.material = (material == "gipc" ? Material::gipc() : Material()).fields();
    const size_t recorded = std::max(scene.cloth.size(), scene.collider.size());
    const size_t count = frames ? *frames : recorded > 1 ? recorded : kDefaultFrames;
    const Run result = blaming(scene_name + cloth, [&] { return simulate(scene, count, options, frame_progress()); });
    destinations.write(result, scene.cloth.size() > 1 ? &scene : nullptr);
    print_summary(result);
  }
};

}  // namespace

void add_simulate(CLI::App& app) {
  const auto state = std::make_shared<SimulateCommand>();
  CLI::App& command = *app.add_subcommand("simulate", "Step a cloth against a collider");
  auto* scene = command.add_option("scene", state->scene_name, "A dataset .npz, or drop for the built-in scene");
  auto* cloth = command.add_option("--cloth", state->cloth, "An OBJ mesh, in metres with Y up")->excludes(scene);
  command.add_option("--collider", state->collider, "An OBJ mesh that stands still")->needs(cloth);
  command.add_flag("--drop", state->placement.drop, "Lift the cloth above the collider")->needs(cloth);
  command.add_option("--floor", state->placement.floor, "Add a floor at this height")
      ->needs(cloth)
      ->check(CLI::Range(-1e6, 1e6));
  command
      .add_option("-o,--output", state->outputs,
                  "An .npz, a .png, NAME.obj for a sequence in NAME/, or a folder; repeatable")
      ->required()
      ->allow_extra_args(false);
  command.add_option("--frames", state->frames, "The first included; by default, as many as the scene has, or 240")
      ->check(CLI::Range(1, kMostFrames));
  command.add_option("--material", state->material, "By default, the scene's own, or else paper")
      ->check(CLI::IsMember({"paper", "gipc"}));
  command.add_option("--report", state->report, "Write times and crossings as JSON");
  state->engine.add_to(command);
  command.callback([state] { state->run(); });
}

}  // namespace muslin::cli
