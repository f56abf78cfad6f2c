#include <unistd.h>

#include "muslin/cli/commands.hpp"
#include "muslin/cli/console.hpp"
#include "muslin/cli/flags.hpp"
#include "muslin/io/python.hpp"
#include "muslin/mesh/error.hpp"
#include "muslin/training/trainer.hpp"

namespace muslin::cli {
namespace {

int from_environment(const char* name, int otherwise) {
  const char* text = std::getenv(name);
  return text == nullptr ? otherwise : std::atoi(text);
}

// Only Python can make PyTorch's process group. So one of several processes hands itself over to muslin.distributed,
// which makes it and runs this command again within itself.
Peers find_peers(Device device, std::span<const std::string> arguments) {
  const int count = from_environment("WORLD_SIZE", from_environment("SLURM_STEP_NUM_TASKS", 1));
  if (count <= 1) return {};
  if (const char* group = std::getenv("MUSLIN_PROCESS_GROUP"))
    return {from_environment("RANK", 0), count, group, device};
  const std::string python = python_program();
  std::vector<const char*> words{python.c_str(), "-I", "-m", "muslin.distributed",
                                 device == Device::cuda ? "nccl" : "gloo"};
  for (const std::string& argument : arguments) words.push_back(argument.c_str());
  words.push_back(nullptr);
  execv(words[0], const_cast<char**>(words.data()));
  throw Error("cannot run {}: {}", python, std::generic_category().message(errno));
}

struct TrainCommand {
  std::string path;
  std::vector<std::string> overrides;
  Device device = Device::cpu;

  void run(std::span<const std::string> arguments) const {
    TrainingConfig config = TrainingConfig::load(path, overrides);
    config.device = device;
    const Peers peers = find_peers(device, arguments);
    const auto print_round = [&](const RoundReport& round) {
      std::vector<std::string> parts;
      for (const auto& [name, number] : round.numbers) parts.push_back(fmt::format("{} {:.4g}", name, number));
      fmt::print(stderr, "step {} of {}: {}\n", round.step, config.steps, fmt::join(parts, ", "));
    };
    train(config, {print_round, print_notice}, peers);
    if (peers.is_first()) fmt::print(stderr, "the model is {}\n", (config.out / "model.safetensors").string());
  }
};

}  // namespace

void add_train(CLI::App& app, std::span<const std::string> arguments) {
  const auto state = std::make_shared<TrainCommand>();
  CLI::App& command = *app.add_subcommand("train", "Train a model on recorded runs, or resume");
  command.add_option("config", state->path, "A TOML file, such as configs/compact.toml")->required();
  command.add_option("overrides", state->overrides, "key=value, in place of the file's");
  add_device(command, state->device);
  add_threads(command);
  command.callback([state, arguments] { state->run(arguments); });
}

}  // namespace muslin::cli
