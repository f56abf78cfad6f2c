#include "muslin/cli/commands.hpp"
#include "muslin/cli/flags.hpp"
#include "muslin/io/dataset.hpp"
#include "muslin/io/json_file.hpp"
#include "muslin/io/staged_output.hpp"
#include "muslin/mesh/error.hpp"
#include "muslin/training/metrics.hpp"

namespace muslin::cli {
namespace {

nlohmann::json print_row(const std::string& name, const Metrics& metrics) {
  fmt::print("{:10.2f} {:12.2f} {:10.2f} {:9} {:9.1f}  {}\n", 100 * metrics.error_m, 100 * metrics.restart_error_m,
             100 * metrics.strain, metrics.crossings, metrics.step_ms, name);
  std::fflush(stdout);
  return {{"error_m", metrics.error_m},
          {"restart_error_m", metrics.restart_error_m},
          {"strain", metrics.strain},
          {"crossings", metrics.crossings},
          {"step_ms", metrics.step_ms}};
}

struct EvaluateCommand {
  std::string dataset, report;
  RunFlags selection;
  EngineFlags engine;

  void run() const {
    if (!report.empty()) check_writable(report);
    const Options options = engine.options();
    const RunList runs = selection.select({dataset});
    const std::vector<std::string> names = run_names(runs);

    fmt::print("error (cm) restart (cm) strain (%) crossings ms a step  run\n");
    nlohmann::json json;
    std::vector<Metrics> all;
    for (size_t i = 0; i < runs.size(); ++i) {
      const Trajectory truth = read_trajectory(runs[i]);
      all.push_back(blaming(runs[i], [&] { return score(truth, options); }));
      json["runs"][names[i]] = print_row(names[i], all.back());
    }
    json["all"] = print_row("all", combined(all));
    if (!report.empty()) write_json(report, json);
  }
};

}  // namespace

void add_evaluate(CLI::App& app) {
  const auto state = std::make_shared<EvaluateCommand>();
  CLI::App& command = *app.add_subcommand("evaluate", "Score an engine against recorded runs");
  command.add_option("dataset", state->dataset, "An .npz run, a folder of them, or a .txt list")->required();
  command.add_option("--report", state->report, "Write the table as JSON");
  state->selection.add_to(command);
  state->engine.add_to(command);
  command.callback([state] { state->run(); });
}

}  // namespace muslin::cli
