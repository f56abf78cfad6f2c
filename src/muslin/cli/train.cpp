#include <fmt/format.h>

#include "muslin/cli/commands.hpp"
#include "muslin/cli/flags.hpp"
#include "muslin/training/trainer.hpp"

namespace muslin::cli {
namespace {

struct TrainCommand {
  std::string path;
  std::vector<std::string> overrides;
  Device device = Device::cpu;

  void run() const {
    TrainingConfig config = TrainingConfig::load(path, overrides);
    config.device = device;
    train(config, [&](const RoundReport& round) {
      fmt::print(stderr, "round {} of {}: error {:.3f} mm on {} samples; {:.0f} s labelling, {:.0f} s learning\n",
                 round.round, config.rounds, round.error_mm, round.samples, round.labelling_s, round.learning_s);
    });
    fmt::print(stderr, "the model is {}\n", (config.out / "model.safetensors").string());
  }
};

}  // namespace

void add_train(CLI::App& app) {
  const auto state = std::make_shared<TrainCommand>();
  CLI::App& command = *app.add_subcommand("train", "Train a model on generated runs, or resume");
  command.add_option("config", state->path, "A TOML file, such as configs/compact.toml")->required();
  command.add_option("overrides", state->overrides, "key=value, in place of the file's");
  add_device(command, state->device);
  add_threads(command);
  command.callback([state] { state->run(); });
}

}  // namespace muslin::cli
