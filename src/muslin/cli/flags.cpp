#include "muslin/cli/flags.hpp"

#include "muslin/mesh/error.hpp"
#include "muslin/network/runtime.hpp"

namespace muslin::cli {

void add_threads(CLI::App& command) {
  command.add_option_function<int>("--threads", set_network_threads, "Threads to use; by default, one for each core")
      ->check(CLI::Range(1, 1024));
}

void EngineFlags::add_to(CLI::App& command) {
  command.add_option("--engine", engine_, "The learned engine, or the reference solver")
      ->check(CLI::IsMember({"neural", "ipc"}))
      ->capture_default_str();
  command.add_option("--model", model_,
                     "A model file, an authors' .pt, or none to relax alone; by default, the built-in model");
  command
      .add_option("--relax", relax_, fmt::format("Relaxing iterations in a step (default {})", Options::kDefaultRelax))
      ->check(CLI::Range(0, 100'000));
  command.add_flag("--no-guard", no_guard_, "Let the neural engine's cloth cross things");
  command
      .add_option("--tolerance", tolerance_,
                  fmt::format("Where ipc's Newton stops, in metres (default {})", IpcSettings().tolerance))
      ->check(CLI::Range(1e-9, 1.0));
  command.add_option("--precision", precision_, "Of the network")
      ->check(CLI::IsMember({"float32", "float16", "int8"}))
      ->capture_default_str();
  command.add_option("--device", device_, "Of the network")
      ->check(CLI::IsMember({"cpu", "cuda"}))
      ->capture_default_str();
  add_threads(command);
}

Options EngineFlags::options() const {
  Options options{.model = std::nullopt, .relax = relax_.value_or(Options::kDefaultRelax), .guard = !no_guard_};
  if (engine_ == "ipc") {
    if (!model_.empty() || relax_ || no_guard_ || precision_ != "float32" || device_ != "cpu") {
      throw Error("--model, --relax, --no-guard, --precision and --device belong to the neural engine, not to ipc");
    }
    options.engine = Engine::ipc;
    options.ipc.tolerance = tolerance_.value_or(options.ipc.tolerance);
    return options;
  }
  if (tolerance_) throw Error("--tolerance belongs to --engine ipc");
  if (precision_ != "float32")
    options.inference.precision = precision_ == "int8" ? Precision::int8 : Precision::float16;
  if (device_ == "cuda") options.inference.device = Device::cuda;
  check_options(options.inference);
  if (model_ != "none") options.model = model_.empty() ? default_model() : Model::load(model_);
  return options;
}

}  // namespace muslin::cli
