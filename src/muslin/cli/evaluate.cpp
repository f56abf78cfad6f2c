#include <nlohmann/json.hpp>

#include "muslin/cli/commands.hpp"
#include "muslin/cli/flags.hpp"
#include "muslin/io/dataset.hpp"
#include "muslin/io/file.hpp"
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
  EngineFlags engine;

  void run() const {
    if (!report.empty()) check_writable(report);
    const Options options = engine.options();
    const std::vector<std::filesystem::path> runs = runs_under(dataset);
    if (runs.empty()) throw Error("{}: holds no .npz runs", dataset);

    fmt::print("error (cm) restart (cm) strain (%) crossings ms a step  run\n");
    nlohmann::json json;
    std::vector<Metrics> all;
    for (const auto& path : runs) {
      const Trajectory truth = read_trajectory(path);
      all.push_back(blaming(path, [&] { return score(truth, options); }));
      const std::string name = path == dataset ? path.filename() : path.lexically_relative(dataset);
      json["runs"][name] = print_row(name, all.back());
    }
    json["all"] = print_row("all", combined(all));
    if (!report.empty()) write_file(report, json.dump(1, ' ', false, nlohmann::json::error_handler_t::replace) + "\n");
  }
};

}  // namespace

void add_evaluate(CLI::App& app) {
  const auto state = std::make_shared<EvaluateCommand>();
  CLI::App& command = *app.add_subcommand("evaluate", "Score an engine against recorded runs");
  command.add_option("dataset", state->dataset, "A folder of .npz runs, or one of them")->required();
  command.add_option("--report", state->report, "Write the table as JSON");
  state->engine.add_to(command);
  command.callback([state] { state->run(); });
}

}  // namespace muslin::cli
