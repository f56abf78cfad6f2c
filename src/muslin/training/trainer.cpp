#include "muslin/training/trainer.hpp"

#include <nlohmann/json.hpp>

#include "muslin/io/file.hpp"
#include "muslin/io/hub.hpp"
#include "muslin/mesh/error.hpp"
#include "muslin/mesh/stopwatch.hpp"
#include "muslin/preview/contact_sheet.hpp"
#include "muslin/simulation/neural_stepper.hpp"
#include "muslin/simulation/simulate.hpp"
#include "muslin/training/learning/learner.hpp"
#include "muslin/training/metrics.hpp"
#include "muslin/training/tensorboard.hpp"

namespace muslin {
namespace {

namespace fs = std::filesystem;

constexpr const char* kCheckpointVersion = "2";
constexpr int kStepsBetweenLogs = 20;

Model starting_model(const TrainingConfig& config) {
  if (config.start_from.empty()) {
    const NetworkConfig network = config.network();
    return network.head == Head::correction ? Features::new_model(network, config.seed)
                                            : Model::random(network, config.seed);
  }
  Model model = Model::load(local_file(config.start_from));
  if (model.config().head == Head::correction)
    model = blaming(config.start_from, [&] { return Features::fitted(model); });
  const auto has = nlohmann::json::parse(model.config().to_json()),
             stated = nlohmann::json::parse(config.stated_network);
  for (const auto& [key, value] : stated.items()) {
    if (has[key] == value) continue;
    throw Error("{}: has network.{} = {}, and the recipe is for {}; start from configs/{}.toml", config.start_from, key,
                has[key].dump(), value.dump(), model.config().head == Head::positions ? "paper" : "compact");
  }
  return model;
}

Model first_model(const TrainingConfig& config) {
  Model model = starting_model(config);
  if (config.carry) model.notes.insert_or_assign(kCarryNote, fmt::to_string(*config.carry));
  return model;
}

class Trainer {
 public:
  Trainer(const TrainingConfig& config, const Model& first, const Notice& notice, const Peers& peers)
      : config_(config),
        peers_(peers),
        network_(first.config()),
        carry_(carry_of(first)),
        runs_(config, notice),
        learner_(first, config, peers) {
    check_writable(checkpoint_path());
    if (fs::exists(checkpoint_path())) {
      resume();
      notice(fmt::format("resuming after step {}", step_));
    } else if (fs::exists(model_path())) {
      throw Error("{}: has no checkpoint beside it, and would be lost; set another 'out'", model_path().string());
    }
    if (done()) return;
    if (network_.head == Head::correction) {
      replay_.emplace(runs_.train, config, network_.patches, peers, round_);
    } else {
      windows_.emplace(runs_.train, config, network_, peers, step_);
    }
    peers.wait_for_all();
    if (!peers.is_first()) return;
    runs_.write_split(config.out / "trained_split.json");
    log_.emplace(config.out / "tensorboard", step_ + 1);
  }

  bool done() const { return step_ >= config_.steps; }
  fs::path model_path() const { return config_.out / "model.safetensors"; }

  Model model() const {
    Model model = learner_.model();
    model.notes["training"] =
        fmt::format("{} steps of {} samples, from {} runs", step_, config_.batch * peers_.count, runs_.train.size());
    return model;
  }

  RoundReport run_round() {
    RoundReport report;
    Stopwatch watch;
    if (replay_) {
      replay_->label(round_, model());
      if (config_.device != Device::cpu && step_ + config_.round_steps < config_.steps)
        replay_->label_ahead(round_ + 1, model());
      report.numbers = {{"labels/count", replay_->size()}, {"seconds/labelling", watch.lap() / 1e3}};
    }
    const int count = std::min(config_.round_steps, config_.steps - step_);
    for (int i = 0; i < count; ++i) {
      for (const auto& [name, loss] : take_step()) report.numbers["round/" + name] += loss / count;
    }
    report.numbers["seconds/learning"] = watch.lap() / 1e3;
    report.step = step_;
    ++round_;
    if (peers_.is_first()) {
      save();
      validate(report);
      for (const auto& [name, number] : report.numbers) log_->add_number(name, step_, number);
    }
    peers_.wait_for_all();
    return report;
  }

 private:
  Losses take_step() {
    Losses losses = replay_ ? learner_.learn(step_, replay_->batch(step_)) : learner_.learn(step_, windows_->next());
    if (!std::isfinite(losses["loss"] + losses["gradient"])) {
      throw Error("the loss is not finite in step {}; {}, so lower 'learning_rate' and start again", step_ + 1,
                  round_ > 0 ? "the last good checkpoint is kept" : "nothing has been saved");
    }
    if (++step_ % kStepsBetweenLogs == 0 && log_) {
      for (const auto& [name, loss] : losses) log_->add_number("step/" + name, step_, loss);
      log_->add_number("step/learning_rate", step_, config_.learning_rate_at(step_ - 1));
    }
    return losses;
  }

  // The guard would hide what the paper's head has yet to learn.
  void validate(RoundReport& report) {
    std::vector<const StoredRun*> recorded;
    for (const StoredRun& run : runs_.val) {
      if (run.frames > network_.block) recorded.push_back(&run);
    }
    const size_t count = std::min<size_t>(config_.validation_runs, recorded.size());
    std::vector<Metrics> all;
    for (size_t i = 0; i < count; ++i) {
      const StoredRun& run = *recorded[i * recorded.size() / count];
      const Trajectory truth = run.read({0, config_.validation_frames});
      const Options options{.model = model(),
                            .guard = replay_.has_value(),
                            .inference = {.device = replay_ ? Device::cpu : config_.device}};
      const Trajectory rollout =
          blaming(run.path, [&] { return simulate(truth, truth.cloth.size(), options).trajectory; });
      all.push_back(compare(rollout, truth));
      const fs::path picture = config_.out / "validation" / fmt::format("{}.png", i);
      write_contact_sheet(picture, rollout);
      log_->add_picture(fmt::format("validation/{}", i), step_, read_file(picture));
    }
    if (all.empty()) return;
    const Metrics mean = combined(all);
    report.numbers.insert({{"validation/error_cm", 100 * mean.error_m},
                           {"validation/strain_percent", 100 * mean.strain},
                           {"validation/collider_collision_percent", 100 * mean.collider_collision},
                           {"validation/self_collision_percent", 100 * mean.self_collision}});
  }

  fs::path checkpoint_path() const { return config_.out / "checkpoint.safetensors"; }

  // What a resumed run must share with its checkpoint. Draws name runs by their place in the list.
  std::map<std::string, std::string> identity() const {
    std::string runs;
    for (const StoredRun& run : runs_.train)
      runs += fmt::format("{} {}\n", run.path.filename().string(), fs::file_size(run.path));
    return {{"format version", kCheckpointVersion},
            {"list of runs", runs},
            {"network", network_.to_json()},
            {"carry", carry_ > 0 ? fmt::to_string(carry_) : ""},
            {"optimiser", config_.muon ? "muon" : "adamw"},
            {"seed", std::to_string(config_.seed)}};
  }

  void resume() {
    TensorFile saved = read_safetensors(checkpoint_path());
    try {
      for (const auto& [what, value] : identity()) {
        if (saved.metadata[what] != value) throw Error("it has another {}", what);
      }
      learner_.restore(saved);
    } catch (const Error& error) {
      throw Error("{} cannot be resumed: {}; set another 'out', and 'start_from' to keep its weights",
                  checkpoint_path().string(), error.what());
    }
    step_ = std::stoi(saved.metadata["step"]);
    round_ = std::stoi(saved.metadata["round"]);
    // A kill may have come between the checkpoint and the model.
    if (peers_.is_first()) model().save(model_path());
  }

  void save() {
    TensorFile saved = learner_.save();
    saved.metadata = identity();
    saved.metadata.insert({{"step", std::to_string(step_)}, {"round", std::to_string(round_)}});
    write_safetensors(checkpoint_path(), saved);
    model().save(model_path());
    if (replay_) replay_->remove_forgotten(round_ - 1);
  }

  const TrainingConfig& config_;
  const Peers& peers_;
  NetworkConfig network_;
  double carry_;
  TrainingRuns runs_;
  Learner learner_;
  std::optional<Replay> replay_;  // one of these two, by the head
  std::optional<WindowStream> windows_;
  std::optional<TensorBoardLog> log_;
  int step_ = 0, round_ = 0;
};

}  // namespace

Model train(const TrainingConfig& config, const TrainingListener& listener, const Peers& peers) {
  const TrainingListener told = peers.is_first() ? listener : TrainingListener();
  Trainer trainer(config, first_model(config), told.on_notice, peers);
  while (!trainer.done()) told.on_round(trainer.run_round());
  return trainer.model();
}

}  // namespace muslin
