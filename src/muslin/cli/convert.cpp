#include "muslin/cli/commands.hpp"
#include "muslin/cli/console.hpp"
#include "muslin/cli/files.hpp"
#include "muslin/cli/outputs.hpp"
#include "muslin/mesh/error.hpp"
#include "muslin/simulation/authoring/read_run.hpp"
#include "muslin/simulation/default_model.hpp"

namespace muslin::cli {
namespace {

struct ConvertCommand {
  std::string input, output, truth;
  ImportFlags import;

  void run() const {
    if (is_model(input) != is_model(output)) {
      throw Error("{} cannot become {}: models convert only between .safetensors and .pt", input, output);
    }
    if (is_model(input)) {
      model_named(input)->save(output);
    } else {
      const Outputs destination({output}, {});
      if (extension_of(input) != ".npz") destination.spare(input);
      destination.spare(truth);
      const Trajectory recorded = truth.empty() ? Trajectory() : read_run(truth, {}, print_notice);
      destination.write({read_run(input, import.for_one_file(), print_notice), {}},
                        truth.empty() ? nullptr : &recorded);
    }
  }
};

}  // namespace

void add_convert(CLI::App& app) {
  const auto state = std::make_shared<ConvertCommand>();
  CLI::App& command = *app.add_subcommand("convert", "Write a run, a mesh or a model in another format");
  command.add_option("input", state->input, "A run, a scene, a mesh, an animation or a model")->required();
  command.add_option("output", state->output, "For a run, as for simulate")->required();
  command.add_option("--truth", state->truth, "A recorded run, to set beside it in a page or a folder");
  state->import.add_to(command);
  command.callback([state] { state->run(); });
}

}  // namespace muslin::cli
