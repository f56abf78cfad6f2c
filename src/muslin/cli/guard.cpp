#include "muslin/cli/commands.hpp"
#include "muslin/cli/console.hpp"
#include "muslin/cli/flags.hpp"
#include "muslin/cli/outputs.hpp"
#include "muslin/simulation/authoring/read_run.hpp"
#include "muslin/simulation/simulate.hpp"

namespace muslin::cli {
namespace {

struct GuardCommand {
  std::string input, report;
  std::vector<std::string> outputs;

  void run() const {
    const Outputs destinations({outputs.begin(), outputs.end()}, report);
    Trajectory proposal = read_run(input, {}, print_notice);
    const auto check_size = [&](const Trajectory& start) {
      destinations.check_size(start, start.cloth.size(), nullptr);
    };
    const Run result = destinations.attempt(
        input, [&] { return guard_trajectory(std::move(proposal), frame_progress(), check_size); });
    destinations.write(result);
    print_summary(result);
  }
};

}  // namespace

void add_guard(CLI::App& app) {
  const auto state = std::make_shared<GuardCommand>();
  CLI::App& command = *app.add_subcommand("guard", "Free any simulator's trajectory of crossings");
  command.add_option("input", state->input, "A dataset .npz, or any animation")->required();
  command.add_option("-o,--output", state->outputs, "As for simulate")->required()->allow_extra_args(false);
  command.add_option("--report", state->report, "Write times and crossings as JSON");
  add_threads(command);
  command.callback([state] { state->run(); });
}

}  // namespace muslin::cli
