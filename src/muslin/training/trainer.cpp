#include "muslin/training/trainer.hpp"

#include <deque>

#include "muslin/io/dataset.hpp"
#include "muslin/io/run_list.hpp"
#include "muslin/io/staged_output.hpp"
#include "muslin/mesh/error.hpp"
#include "muslin/mesh/parallel.hpp"
#include "muslin/mesh/stopwatch.hpp"
#include "muslin/simulation/prepare.hpp"
#include "muslin/simulation/setup.hpp"
#include "muslin/simulation/trust.hpp"
#include "muslin/training/labelling.hpp"
#include "muslin/training/learner.hpp"

namespace muslin {
namespace {

namespace fs = std::filesystem;

constexpr const char* kCheckpointVersion = "1";
constexpr double kWarmUpSteps = 100;
constexpr double kFallingShare = 0.7;  // of the steps, over which the learning rate falls to zero

class Trainer {
 public:
  explicit Trainer(const TrainingConfig& config)
      : config_(config), runs_(find_runs(config)), learner_(first_model(config), config.weight_decay, config.device) {
    check_writable(checkpoint_path());
    for (const fs::path& run : runs_)
      finest_edge_ = std::min(finest_edge_, surfaces_of(read_trajectory(run)).mean_edge);
    if (fs::exists(checkpoint_path())) resume();
  }

  bool done() const { return round_ >= config_.rounds; }

  Model model() const {
    Model model = learner_.model();
    model.notes["training"] = fmt::format("{} steps of {} samples, from {} runs", int64_t{round_} * config_.steps,
                                          config_.batch, runs_.size());
    note_trained_edge(model, finest_edge_);
    return model;
  }

  RoundReport run_round() {
    RoundReport report{.round = round_ + 1};
    Stopwatch watch;
    label();
    report.labelling_s = watch.lap() / 1e3;
    learn(report);
    report.learning_s = watch.lap() / 1e3;
    ++round_;
    save();
    return report;
  }

 private:
  static std::vector<fs::path> find_runs(const TrainingConfig& config) {
    std::vector<fs::path> runs;
    for (const fs::path& folder : config.data) {
      const std::vector<fs::path> found = runs_under(folder);
      if (found.empty()) throw Error("{}: holds no .npz runs; make some with muslin generate", folder.string());
      runs.insert(runs.end(), found.begin(), found.end());
    }
    return runs;
  }

  static Model first_model(const TrainingConfig& config) {
    if (config.start_from.empty()) return Features::new_model(config.network, config.seed);
    Model model = Model::load(config.start_from);
    Features::check(model);
    return model;
  }

  fs::path checkpoint_path() const { return config_.out / "checkpoint.safetensors"; }
  fs::path labels_path(int round) const { return config_.out / fmt::format("labels_{:04}.npz", round); }

  // Labels name their meshes by place in the list of runs, so a resumed run needs the same list.
  std::string description() const {
    std::string names;
    for (const fs::path& run : runs_) names += fmt::format("{} {}\n", run.filename().string(), fs::file_size(run));
    return names;
  }

  void resume() {
    TensorFile saved = read_safetensors(checkpoint_path());
    try {
      if (saved.metadata["version"] != kCheckpointVersion)
        throw Error("it is not a checkpoint of version {}", kCheckpointVersion);
      if (saved.metadata["runs"] != description()) throw Error("it was trained on other runs");
      if (saved.metadata["network"] != model().config().to_json()) throw Error("it is of another network");
      learner_.restore(saved);
    } catch (const Error& error) {
      throw Error("{} cannot be resumed: {}; set another 'out', and 'start_from' to keep its weights",
                  checkpoint_path().string(), error.what());
    }
    round_ = std::stoi(saved.metadata["round"]);
    for (int round = std::max(0, round_ - config_.remembered_rounds); round < round_ && !done(); ++round) {
      if (fs::exists(labels_path(round))) remember(read_samples(labels_path(round)));
    }
  }

  void save() {
    model().save(config_.out / "model.safetensors");
    TensorFile saved = learner_.save();
    saved.metadata.insert({{"version", kCheckpointVersion},
                           {"round", std::to_string(round_)},
                           {"runs", description()},
                           {"network", model().config().to_json()}});
    write_safetensors(checkpoint_path(), saved);
    if (round_ > config_.remembered_rounds) fs::remove(labels_path(round_ - config_.remembered_rounds - 1));
  }

  void remember(std::vector<Sample> samples) {
    for (const Sample& sample : samples) {
      if (!learner_.knows(sample.run)) learner_.meet(sample.run, read_trajectory(runs_.at(sample.run)).rest);
    }
    buffer_.push_back(std::move(samples));
    if (std::ssize(buffer_) > config_.remembered_rounds) buffer_.pop_front();
  }

  // Every draw comes from the seed, the round and a job's number, so no random state needs saving.
  Random random_for(size_t job) const { return Random(config_.seed, (uint64_t{1} << 32) * round_ + job); }

  void label() {
    const Model latest = model();
    std::vector<std::vector<Sample>> rollouts(config_.rollouts);
    parallel_jobs(rollouts.size(), [&](size_t i) {
      Random random = random_for(i + 1);
      const int run = random.integer(0, static_cast<int>(runs_.size()) - 1);
      Trajectory trajectory = read_trajectory(runs_[run]);
      rollouts[i] = blaming(runs_[run], [&] {
        trajectory = resampled(std::move(trajectory), kMostFrames);
        free_start(trajectory);
        aim_pins(trajectory);
        return label_rollout(trajectory, run, latest, config_, random);
      });
    });
    std::vector<Sample> samples;
    for (std::vector<Sample>& rollout : rollouts)
      std::move(rollout.begin(), rollout.end(), std::back_inserter(samples));
    write_samples(labels_path(round_), samples);
    remember(std::move(samples));
  }

  double learning_rate(int step_in_round) const {
    const double step = static_cast<double>(round_) * config_.steps + step_in_round;
    const double left = 1 - step / (static_cast<double>(config_.rounds) * config_.steps);
    return config_.learning_rate * std::min({1.0, (step + 1) / kWarmUpSteps, left / kFallingShare});
  }

  void learn(RoundReport& report) {
    std::vector<const Sample*> samples;
    for (const std::vector<Sample>& round : buffer_) {
      for (const Sample& sample : round) samples.push_back(&sample);
    }
    if (samples.empty()) throw Error("the rollouts gave no labels, because the cloth was stretched beyond use");
    report.samples = samples.size();
    const int last = static_cast<int>(samples.size()) - 1;
    Random random = random_for(0);
    std::vector<const Sample*> batch(config_.batch);
    for (int step = 0; step < config_.steps; ++step) {
      // The later of two draws favours labels from recent models, which have also been seen less.
      for (const Sample*& sample : batch)
        sample = samples[std::max({random.integer(0, last), random.integer(0, last)})];
      // Largest first, so that the threads finish together.
      std::ranges::sort(batch, std::greater(), &Sample::vertex_count);
      const double distance = learner_.step(batch, learning_rate(step), random);
      if (!std::isfinite(distance)) {
        throw Error(
            "the loss is not finite in round {}; the last checkpoint is kept, so lower 'learning_rate' and start again",
            round_ + 1);
      }
      report.error_mm += 1e3 * Features::unit_for(World().dt) * distance / config_.steps;
    }
  }

  const TrainingConfig& config_;
  std::vector<fs::path> runs_;
  Learner learner_;
  std::deque<std::vector<Sample>> buffer_;  // one entry for each remembered round
  double finest_edge_ = std::numeric_limits<double>::infinity();
  int round_ = 0;
};

}  // namespace

Model train(const TrainingConfig& config, const std::function<void(const RoundReport&)>& on_round) {
  Trainer trainer(config);
  while (!trainer.done()) {
    const RoundReport report = trainer.run_round();
    if (on_round) on_round(report);
  }
  return trainer.model();
}

}  // namespace muslin
