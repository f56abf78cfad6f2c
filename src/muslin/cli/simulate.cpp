#include "muslin/simulation/simulate.hpp"

#include "muslin/cli/commands.hpp"
#include "muslin/cli/console.hpp"
#include "muslin/cli/files.hpp"
#include "muslin/cli/flags.hpp"
#include "muslin/cli/interruption.hpp"
#include "muslin/cli/outputs.hpp"
#include "muslin/cli/scene_flags.hpp"
#include "muslin/io/json_file.hpp"
#include "muslin/mesh/subdivision.hpp"
#include "muslin/scenarios/scenario.hpp"

namespace muslin::cli {
namespace {

struct SimulateCommand {
  std::vector<std::string> scenes, outputs;
  std::string report;
  SceneFlags scene_flags;
  std::optional<int> frames;
  int vertices = 0;
  RunFlags selection;
  EngineFlags engine;

  bool has_many_scenes() const {
    if (scenes.size() != 1) return !scenes.empty();
    return selection.has_split() || extension_of(scenes[0]) == ".txt" ||
           (!find_scenario(scenes[0]) && std::filesystem::is_directory(scenes[0]));
  }

  Report run_one(const std::string& name, Options options, const Outputs& destinations) const {
    ScenePlan plan = scene_flags.plan(name);
    if (frames) plan.frames = frames;
    for (const std::filesystem::path& input : plan.files()) destinations.spare(input);
    Trajectory scene = scene_flags.load(name, plan);
    const size_t usual = blaming(name, [&] { return usual_frames(scene); }), count = plan.frames.value_or(usual);
    scene = resampled(std::move(scene), std::max<size_t>(count, kUsualFrames));
    // Recorded frames that nothing will read are dropped before they are subdivided.
    const size_t wanted = std::max(given_frames(options), destinations.show_truth() ? count : 1);
    const bool is_recorded = scene.cloth.size() > 1;
    scene.cloth = scene.cloth.slice(0, wanted);
    scene = subdivided(std::move(scene), vertices);
    const Trajectory* truth = is_recorded ? &scene : nullptr;
    // Asked again once the start is untangled, which may leave a still collider yielding.
    const auto check_size = [&](const Trajectory& start) { destinations.check_size(start, count, truth); };
    check_size(scene);
    const Run result = destinations.attempt(
        name, [&] { return simulate(scene, count, std::move(options), frame_progress(), check_size); });
    destinations.write(result, truth);
    print_summary(result);
    return result.report;
  }

  // One bad file does not cost the rest of a dataset.
  void run_many() const {
    const RunList runs = selection.select(scenes);
    const std::vector<std::string> names = run_names(runs);
    std::vector<Outputs> destinations;
    for (size_t i = 0; i < runs.size(); ++i) {
      destinations.push_back(Outputs::for_one_of_many({outputs.begin(), outputs.end()}, names[i]));
      destinations.back().spare(runs[i]);
    }
    if (!report.empty()) check_writable(report);
    const Options options = engine.options();

    Report whole;
    nlohmann::json by_run{{"runs", nlohmann::json::object()}, {"failed", nlohmann::json::object()}};
    for (size_t i = 0; i < runs.size() && !is_interrupted(); ++i) {
      fmt::print(stderr, "run {} of {}: {}\n", i + 1, runs.size(), names[i]);
      try {
        const Report one = run_one(runs[i], options, destinations[i]);
        by_run["runs"][names[i]] = one;
        whole.append(one);
      } catch (const Error& error) {
        fmt::print(stderr, "muslin: {}\n", error.what());
        by_run["failed"][names[i]] = error.what();
      }
    }
    by_run.update(nlohmann::json(whole));
    if (!report.empty() && !is_interrupted()) write_json(report, by_run);
    if (!by_run["failed"].empty()) throw Error("{} of the {} runs failed", by_run["failed"].size(), runs.size());
  }

  void run() const {
    if (has_many_scenes()) return run_many();
    const std::string name = scenes.empty() ? scene_flags.name() : scenes[0];
    const Outputs destinations({outputs.begin(), outputs.end()}, report);
    destinations.spare(name);
    run_one(name, engine.options(), destinations);
  }
};

}  // namespace

void add_simulate(CLI::App& app) {
  const auto state = std::make_shared<SimulateCommand>();
  CLI::App& command = *app.add_subcommand("simulate", "Step a cloth against a collider");
  auto* scene = command.add_option("scene", state->scenes,
                                   "A .toml scene, dataset .npz files, folders or .txt lists of them, or drop, garment "
                                   "or grasp for a built-in scene");
  state->scene_flags.add_to(command, scene);
  command
      .add_option(
          "-o,--output", state->outputs,
          "An .npz, .usda, .glb, .pc2, .html, .gif or .png, NAME.obj for a sequence in NAME/, or a folder; repeatable")
      ->required()
      ->allow_extra_args(false);
  command.add_option("--frames", state->frames, "The first included; by default, as many as the scene has, or 240")
      ->check(CLI::Range(1, kMostFrames));
  command.add_option("--subdivide", state->vertices, "Halve the cloth's longest edges until it has this many vertices")
      ->check(CLI::Range(1, kMostClothVertices));
  command.add_option("--report", state->report, "Write times and crossings as JSON");
  state->selection.add_to(command);
  state->engine.add_to(command);
  command.callback([state] { state->run(); });
}

}  // namespace muslin::cli
