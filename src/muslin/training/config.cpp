#include "muslin/training/config.hpp"

#include <cmath>
#include <map>
#include <nlohmann/json.hpp>
#include <numbers>

#include "muslin/io/hub.hpp"
#include "muslin/io/settings.hpp"
#include "muslin/mesh/error.hpp"
#include "muslin/simulation/neural_stepper.hpp"

namespace muslin {
namespace {

constexpr int kMost = 1'000'000'000;

// Leaves a value as it is unless the table states it.
struct Changes {
  void operator()(const char* key, int& value, int least, int most = kMost) {
    value = table.integer(key, least, most).value_or(value);
  }
  void operator()(const char* key, double& value, double most) { value = table.number(key, 0, most).value_or(value); }
  void operator()(const char* key, bool& value) { value = table.flag(key).value_or(value); }

  Settings table;
};

void read(Changes change, LabelSettings& labels) {
  change("rollouts", labels.rollouts, 1, 100'000);
  change("rollout_frames", labels.rollout_frames, 1, 100'000);
  change("solved", labels.solved, 1, 100'000);
  change("recorded", labels.recorded, 0, 100'000);
  change("subdivided", labels.subdivided, 1);
  change("remembered_rounds", labels.remembered_rounds, 1);
  change.table.refuse_the_rest();
}

void read(Changes change, LossSettings& loss) {
  change("contact_weight", loss.contact_weight, 1e12);
  change("last_contact_weight", loss.last_contact_weight, 1e12);
  change("contact_ramp_from", loss.contact_ramp_from, 0);
  change("contact_ramp_to", loss.contact_ramp_to, 0);
  change("contact_margin", loss.contact_margin, 1);
  change("contact_depth", loss.contact_depth, 10);
  change("ccd_weight", loss.ccd_weight, 1e12);
  change("ccd_from", loss.ccd_from, 0);
  change("ccd_epsilon", loss.ccd_epsilon, 1);
  change("ccd_self", loss.ccd_self);
  change("ccd_collider", loss.ccd_collider);
  change.table.refuse_the_rest();
}

void read(Changes change, WindowSettings& windows) {
  change("longest_rollout", windows.longest_rollout, 1, 10'000);
  change("rollout_ramp", windows.rollout_ramp, 0);
  change("noise", windows.noise, 1);
  change("rotate", windows.rotate);
  change("shift", windows.shift, 100);
  change("readers", windows.readers, 1, 256);
  change.table.refuse_the_rest();
}

void read_network(Settings table, std::string& stated) {
  auto json = nlohmann::json::parse(stated);
  if (const auto head = table.choice("head", {"positions", "correction"})) json["head"] = *head;
  const auto known = nlohmann::json::parse(NetworkConfig().to_json());
  for (const auto& [key, value] : known.items()) {
    if (const auto size = value.is_number() ? table.integer(key, 0, kMost) : std::nullopt) json[key] = *size;
  }
  table.refuse_the_rest();
  stated = json.dump();
}

// `heads` gathers, for the settings that only one head reads, where they were stated.
void read(Changes change, TrainingConfig& config, std::map<Head, std::string>& heads) {
  Settings& table = change.table;
  config.data = table.paths("data").value_or(config.data);
  config.split = table.path("split").value_or(config.split);
  config.out = table.path("out").value_or(config.out);
  if (const auto name = table.text("start_from"))
    config.start_from = name->empty() || name->starts_with(kHubPrefix) ? *name : table.path("start_from")->string();
  if (const auto carry = table.number("carry", 0, kMostCarry)) {
    config.carry = carry;
    heads[Head::correction] = fmt::format("{}: 'carry'", table.where("carry"));
  }
  change("seed", config.seed, 0, std::numeric_limits<int>::max());
  change("steps", config.steps, 1);
  change("round_steps", config.round_steps, 1);
  change("batch", config.batch, 1, 4096);
  if (const auto name = table.choice("optimiser", {"adamw", "muon"})) config.muon = *name == "muon";
  change("learning_rate", config.learning_rate, 1e30);
  change("last_learning_rate", config.last_learning_rate, 1e30);
  change("warm_up_steps", config.warm_up_steps, 0);
  change("weight_decay", config.weight_decay, 10);
  change("longest_gradient", config.longest_gradient, 1e30);
  if (const auto mixed = table.flag("mixed_precision")) config.mixed_precision = mixed;
  change("validation_runs", config.validation_runs, 0);
  change("validation_frames", config.validation_frames, 2, 100'000);

  const auto part = [&](const char* key, Head head, auto& settings) {
    const std::optional<Settings> stated = table.table(key);
    if (!stated) return;
    read({*stated}, settings);
    heads[head] = fmt::format("{}: '{}'", table.where(key), key);
  };
  part("labels", Head::correction, config.labels);
  part("loss", Head::positions, config.loss);
  part("windows", Head::positions, config.windows);
  if (const auto network = table.table("network")) read_network(*network, config.stated_network);
  table.refuse_the_rest();
}

}  // namespace

TrainingConfig TrainingConfig::load(const std::filesystem::path& path, std::span<const std::string> overrides) {
  TrainingConfig config;
  std::map<Head, std::string> heads;
  read({Settings::load(path)}, config, heads);
  for (const std::string& change : overrides) read({Settings::from_assignment(change)}, config, heads);
  if (config.data.empty() || config.out.empty()) throw Error("{}: 'data' and 'out' must both be set", path.string());
  const Head head = blaming(path, [&] { return config.network().head; });
  for (const auto& [wanted, where] : heads) {
    if (wanted != head)
      throw Error("{} applies only to the {} head", where, wanted == Head::positions ? "positions" : "correction");
  }
  return config;
}

double TrainingConfig::learning_rate_at(int step) const {
  const double left = (1 + std::cos(std::numbers::pi * step / steps)) / 2;
  return std::lerp(std::min(last_learning_rate, learning_rate), learning_rate, left) *
         std::min(1.0, (step + 1.0) / (warm_up_steps + 1.0));
}

}  // namespace muslin
