#include "muslin/cli/flags.hpp"

#include "muslin/cli/files.hpp"
#include "muslin/mesh/error.hpp"
#include "muslin/network/runtime.hpp"

namespace muslin::cli {

void add_threads(CLI::App& command) {
  command.add_option_function<int>("--threads", set_network_threads, "Threads to use; by default, one for each core")
      ->check(CLI::Range(1, 1024));
}

void add_device(CLI::App& command, Device& device) {
  const auto choose = [&device](const std::string& name) { device = name == "cuda" ? Device::cuda : Device::cpu; };
  command.add_option_function<std::string>("--device", choose, "Of the network; by default, cpu")
      ->check(CLI::IsMember({"cpu", "cuda"}));
}

void RunFlags::add_to(CLI::App& command) {
  auto* split = command.add_option("--split", split_, "Take only the runs in one part of this JSON split file");
  command.add_option("--part", part_, "Of the split")
      ->check(CLI::IsMember({"train", "val", "test"}))
      ->capture_default_str()
      ->needs(split);
}

RunList RunFlags::select(const std::vector<std::string>& sources) const {
  RunList runs;
  for (const std::string& source : sources) {
    const RunList found = extension_of(source) == ".txt" ? runs_listed_in(source) : runs_under(source);
    if (found.empty()) throw Error("{}: holds no .npz runs", source);
    runs.append_range(found);
  }
  if (!has_split()) return runs;
  const SplitPart part = runs_in_split(runs, split_, part_);
  if (part.absent > 0) fmt::print(stderr, "{} of the split's {} runs are absent\n", part.absent, part_);
  return part.runs;
}

void EngineFlags::add_to(CLI::App& command) {
  command.add_option("--engine", engine_, "The learned engine, or the reference solver")
      ->check(CLI::IsMember({"neural", "ipc"}))
      ->capture_default_str();
  command.add_option(
      "--model", model_,
      "A .safetensors, a .pt, hf:OWNER/REPO/FILE, or none to relax alone; by default, the built-in model");
  command
      .add_option("--relax", relax_,
                  fmt::format("Relaxing iterations in a step (default {}, and a few more above 3,600 vertices)",
                              Options::kDefaultRelax))
      ->check(CLI::Range(0, 100'000));
  command.add_flag("--no-guard", no_guard_, "Let the neural engine's cloth cross things");
  command
      .add_option("--tolerance", tolerance_,
                  fmt::format("Where ipc's Newton stops, in metres (default {})", IpcSettings().tolerance))
      ->check(CLI::Range(1e-9, 1.0));
  command.add_option("--precision", precision_, "Of the network")
      ->check(CLI::IsMember({"float32", "float16", "int8"}))
      ->capture_default_str();
  add_device(command, device_);
  add_threads(command);
}

Options EngineFlags::options() const {
  Options options{.model = std::nullopt, .relax = relax_, .guard = !no_guard_};
  if (engine_ == "ipc") {
    if (!model_.empty() || relax_ || no_guard_ || precision_ != "float32" || device_ != Device::cpu) {
      throw Error("--model, --relax, --no-guard, --precision and --device belong to the neural engine, not to ipc");
    }
    options.engine = Engine::ipc;
    options.ipc.tolerance = tolerance_.value_or(options.ipc.tolerance);
    return options;
  }
  if (tolerance_) throw Error("--tolerance belongs to --engine ipc");
  if (precision_ != "float32")
    options.inference.precision = precision_ == "int8" ? Precision::int8 : Precision::float16;
  options.inference.device = device_;
  check_options(options.inference);
  options.model = model_named(model_);
  return options;
}

}  // namespace muslin::cli
