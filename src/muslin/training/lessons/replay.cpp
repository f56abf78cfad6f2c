#include "muslin/training/lessons/replay.hpp"

#include "muslin/mesh/error.hpp"
#include "muslin/mesh/parallel.hpp"
#include "muslin/training/lessons/draws.hpp"
#include "muslin/training/lessons/labelling.hpp"

namespace muslin {

namespace fs = std::filesystem;

Replay::Replay(std::span<const StoredRun> runs, const TrainingConfig& config, int patches, Peers peers, int round)
    : runs_(runs), config_(config), patches_(patches), peers_(std::move(peers)) {
  std::map<fs::path, std::vector<int>> by_folder;
  for (int run = 0; run < std::ssize(runs); ++run) by_folder[runs[run].path.parent_path().filename()].push_back(run);
  for (auto& [folder, list] : by_folder) scenarios_.push_back(std::move(list));
  for (int earlier = std::max(0, round - config.labels.remembered_rounds); earlier < round; ++earlier) {
    if (fs::exists(path_of(earlier))) remember(read_samples(path_of(earlier)));
  }
}

fs::path Replay::path_of(int round, std::optional<int> rank) const {
  return config_.out / "labels" / fmt::format("{:04}{}.labels", round, rank ? fmt::format("-{}", *rank) : "");
}

void Replay::remove_forgotten(int round) const { fs::remove(path_of(round - config_.labels.remembered_rounds)); }

void Replay::remember(std::vector<Sample> samples) {
  round_sizes_.push_back(samples.size());
  for (Sample& sample : samples) {
    if (!graphs_.contains(sample.run))
      graphs_[sample.run] = Patches(runs_[sample.run].read({0, 1}).rest, patches_).graph;
    samples_.push_back(std::move(sample));
  }
  if (std::ssize(round_sizes_) <= config_.labels.remembered_rounds) return;
  samples_.erase(samples_.begin(), samples_.begin() + static_cast<ptrdiff_t>(round_sizes_.front()));
  round_sizes_.pop_front();
}

std::vector<Sample> Replay::label_own_share(int round, const Model& model) const {
  const auto first_of = [&](int rank) { return config_.labels.rollouts * rank / peers_.count; };
  std::vector<std::vector<Sample>> rollouts(first_of(peers_.rank + 1) - first_of(peers_.rank));
  parallel_jobs(rollouts.size(), [&](size_t i) {
    Random random = draws_for_rollout(config_.seed, round, first_of(peers_.rank) + static_cast<int>(i));
    const std::vector<int>& scenario = scenarios_[random.integer(0, static_cast<int>(scenarios_.size()) - 1)];
    const int run = scenario[random.integer(0, static_cast<int>(scenario.size()) - 1)];
    Trajectory frames = runs_[run].read();
    rollouts[i] =
        blaming(runs_[run].path, [&] { return label_rollout(std::move(frames), run, model, config_.labels, random); });
  });
  std::vector<Sample> samples;
  for (std::vector<Sample>& rollout : rollouts) std::ranges::move(rollout, std::back_inserter(samples));
  return samples;
}

void Replay::label(int round, const Model& model) {
  std::vector<Sample> samples = label_own_share(round, model);
  if (peers_.count > 1) {
    write_samples(path_of(round, peers_.rank), std::exchange(samples, {}));
    peers_.wait_for_all();
    for (int rank = 0; rank < peers_.count; ++rank)
      std::ranges::move(read_samples(path_of(round, rank)), std::back_inserter(samples));
    peers_.wait_for_all();
    fs::remove(path_of(round, peers_.rank));
  }
  if (peers_.is_first()) write_samples(path_of(round), samples);
  remember(std::move(samples));
  if (samples_.empty()) throw Error("the rollouts gave no labels, because the cloth was stretched beyond use");
}

std::vector<Replay::Draw> Replay::batch(int step) const {
  std::vector<Draw> draws;
  const int last = static_cast<int>(samples_.size()) - 1;
  for (int i = 0; i < config_.batch; ++i) {
    Random random = draws_for_sample(config_.seed, step, peers_.rank * config_.batch + i);
    // The later of two draws favours labels from recent models, which have also been seen less.
    const Sample& sample = samples_[std::max({random.integer(0, last), random.integer(0, last)})];
    draws.push_back({sample, graphs_.at(sample.run), random});
  }
  return draws;
}

}  // namespace muslin
