#include "muslin/cli/commands.hpp"
#include "muslin/cli/files.hpp"
#include "muslin/cli/flags.hpp"
#include "muslin/io/dataset.hpp"
#include "muslin/io/json_file.hpp"
#include "muslin/mesh/error.hpp"
#include "muslin/preview/plot.hpp"
#include "muslin/scenarios/scenario.hpp"
#include "muslin/training/metrics.hpp"
#include "muslin/training/rollouts.hpp"

namespace muslin::cli {
namespace {

namespace fs = std::filesystem;

// As the dataset's folders are named; any other folder stands for itself.
std::string scenario_of(const fs::path& run) {
  std::string folder = fs::absolute(run).lexically_normal().parent_path().filename();
  for (const Scenario* scenario : {&kDrop, &kGarment, &kGrasp}) {
    if (scenario->folder == folder) return std::string(scenario->name);
  }
  return folder;
}

nlohmann::json print_row(const std::string& name, const Metrics& metrics) {
  const auto cell = [](std::optional<double> value, double scale) {
    return value ? fmt::format("{:.2f}", scale * *value) : "-";
  };
  fmt::print("{:10.2f} {:12.2f} {:8.2f} {:10.2f} {:>12} {:9} {:>9}  {}\n", 100 * metrics.error_m,
             100 * metrics.collider_collision, 100 * metrics.self_collision, 100 * metrics.strain,
             cell(metrics.restart_error_m, 100), metrics.crossings, cell(metrics.step_ms, 1), name);
  std::fflush(stdout);
  nlohmann::json json{{"error_m", metrics.error_m},
                      {"collider_collision", metrics.collider_collision},
                      {"self_collision", metrics.self_collision},
                      {"strain", metrics.strain},
                      {"crossings", metrics.crossings},
                      {"error_by_frame_m", metrics.error_by_frame_m}};
  if (metrics.restart_error_m) json["restart_error_m"] = *metrics.restart_error_m;
  if (metrics.step_ms) json["step_ms"] = *metrics.step_ms;
  return json;
}

struct EvaluateCommand {
  std::string dataset, rollouts, report, plot;
  int frames = kMostFrames;
  Trial trial;
  RunFlags selection;
  EngineFlags engine;

  Metrics score_one(const fs::path& path, const std::string& name, bool is_only_run, const Options& options) const {
    const Trajectory truth = read_trajectory(path, {0, frames});
    if (rollouts.empty()) return blaming(path, [&] { return score(truth, options, trial); });
    const fs::path found = find_rollout(rollouts, name, is_only_run);
    const Trajectory rollout = read_rollout(found, truth);
    return blaming(found, [&] { return compare(rollout, truth); });
  }

  void run() const {
    const Options options = engine.options();
    const RunList runs = selection.select({dataset});
    for (const std::string& output : {report, plot}) {
      if (output.empty()) continue;
      if (extension_of(output) != (output == plot ? ".png" : ".json"))
        throw Error("{}: a report is a .json file, and a plot a .png", output);
      check_writable(output);
    }
    const std::vector<std::string> names = run_names(runs);

    fmt::print("error (cm) collider (%) self (%) strain (%) restart (cm) crossings ms a step\n");
    nlohmann::json json;
    std::vector<Metrics> all;
    std::map<std::string, std::vector<Metrics>> by_scenario;
    for (size_t i = 0; i < runs.size(); ++i) {
      all.push_back(score_one(runs[i], names[i], runs.size() == 1, options));
      by_scenario[scenario_of(runs[i])].push_back(all.back());
      json["runs"][names[i]] = print_row(names[i], all.back());
    }
    fmt::print("\n");
    std::map<std::string, std::vector<double>> curves;
    for (const auto& [scenario, scores] : by_scenario) {
      const Metrics mean = combined(scores);
      json["scenarios"][scenario] = print_row(scenario, mean);
      for (const double error : mean.error_by_frame_m) curves[scenario].push_back(100 * error);
    }
    json["all"] = print_row("all", combined(all));
    if (!report.empty()) write_json(report, json);
    if (!plot.empty()) write_plot(plot, "mean vertex error (cm)", curves);
  }
};

}  // namespace

void add_evaluate(CLI::App& app) {
  const auto state = std::make_shared<EvaluateCommand>();
  CLI::App& command =
      *app.add_subcommand("evaluate", "Score an engine, or another tool's rollouts, against recorded runs");
  command.add_option("dataset", state->dataset, "An .npz run, a folder of them, or a .txt list")->required();
  command.add_option("--report", state->report, "Write the table as JSON");
  command.add_option("--plot", state->plot, "Draw each scenario's error over time, as a PNG");
  command.add_option("--frames", state->frames, "Score only the first of each run")->check(CLI::Range(2, kMostFrames));
  auto* subdivide =
      command.add_option("--subdivide", state->trial.vertices, "Simulate each cloth subdivided to this many vertices")
          ->check(CLI::Range(1, kMostClothVertices));
  command.add_flag("!--no-restarts", state->trial.restarts, "Halve the work, and leave out the restart error");
  state->selection.add_to(command);
  state->engine.add_to(command);
  auto* rollouts = command.add_option("--rollouts", state->rollouts,
                                      "Score these instead: an .npz or a folder of OBJ frames for each run");
  rollouts->check(CLI::ExistingPath)->excludes(subdivide);
  for (const char* flag : {"--engine", "--model", "--relax", "--no-guard"}) rollouts->excludes(flag);
  command.callback([state] { state->run(); });
}

}  // namespace muslin::cli
