#include "muslin/cli/commands.hpp"
#include "muslin/cli/files.hpp"
#include "muslin/cli/outputs.hpp"
#include "muslin/mesh/error.hpp"
#include "muslin/network/model.hpp"

namespace muslin::cli {
namespace {

struct ConvertCommand {
  std::string input, output;

  void run() const {
    if (is_model(input) != is_model(output)) {
      throw Error("{} cannot become {}: models convert only between .safetensors and .pt", input, output);
    }
    if (is_model(input)) {
      load_model(input).save(output);
    } else {
      const Outputs destination({output}, {});
      destination.write({read_run(input), {}});
    }
  }
};

}  // namespace

void add_convert(CLI::App& app) {
  const auto state = std::make_shared<ConvertCommand>();
  CLI::App& command = *app.add_subcommand("convert", "Write a run, a mesh or a model in another format");
  command.add_option("input", state->input, "An .npz, an .obj, a .safetensors or a .pt")->required();
  command.add_option("output", state->output, "For a run, as for simulate")->required();
  command.callback([state] { state->run(); });
}

}  // namespace muslin::cli
