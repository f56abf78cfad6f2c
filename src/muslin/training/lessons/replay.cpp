#include "muslin/training/lessons/replay.hpp"

#include <omp.h>

#include "muslin/mesh/error.hpp"
#include "muslin/mesh/parallel.hpp"
#include "muslin/mesh/subdivision.hpp"
#include "muslin/network/runtime.hpp"
#include "muslin/training/lessons/draws.hpp"
#include "muslin/training/lessons/labelling.hpp"

namespace muslin {

namespace fs = std::filesystem;

constexpr std::array kSizes{0, 10'000, 20'000, 40'000};  // vertices, at the least
constexpr int kThreadsFeedingAGpu = 2;                   // one goes forward, and one backward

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

Trajectory Replay::read(int mesh, Rows frames) const {
  return subdivided(runs_[mesh % runs_.size()].read(frames), kSizes.at(mesh / runs_.size()));
}

void Replay::remember(std::vector<Sample> samples) {
  round_sizes_.push_back(samples.size());
  std::vector<int> unseen;
  for (Sample& sample : samples) {
    if (graphs_.try_emplace(sample.mesh).second) unseen.push_back(sample.mesh);
    samples_.push_back(std::move(sample));
  }
  parallel_jobs(unseen.size(),
                [&](size_t i) { graphs_.at(unseen[i]) = Patches(read(unseen[i], {0, 1}).rest, patches_).graph; });
  if (std::ssize(round_sizes_) <= config_.labels.remembered_rounds) return;
  samples_.erase(samples_.begin(), samples_.begin() + static_cast<ptrdiff_t>(round_sizes_.front()));
  round_sizes_.pop_front();
}

std::vector<Sample> Replay::label_own_share(int round, const Model& model) const {
  struct Rollout {
    Random random;
    int mesh;
    std::vector<Sample> samples{};
  };
  std::vector<Rollout> rollouts;
  for (auto [i, end] = share_of(config_.labels.rollouts, peers_.rank, peers_.count); i < end; ++i) {
    Random random = draws_for_rollout(config_.seed, round, static_cast<int>(i));
    const std::vector<int>& scenario = scenarios_[random.integer(0, static_cast<int>(scenarios_.size()) - 1)];
    const int run = scenario[random.integer(0, static_cast<int>(scenario.size()) - 1)];
    const bool is_fine = config_.labels.subdivided > 0 && random.chance(config_.labels.subdivided);
    const int size = is_fine ? random.integer(1, kSizes.size() - 1) : 0;
    rollouts.push_back({random, run + size * static_cast<int>(runs_.size())});
  }
  // The finest take longest, so they begin first.
  std::vector<size_t> order(rollouts.size());
  std::ranges::iota(order, 0);
  std::ranges::sort(order, std::greater(), [&](size_t i) { return rollouts[i].mesh; });
  parallel_jobs(rollouts.size(), [&](size_t i) {
    Rollout& rollout = rollouts[order[i]];
    Trajectory frames = read(rollout.mesh);
    rollout.samples = blaming(runs_[rollout.mesh % runs_.size()].path, [&] {
      return label_rollout(std::move(frames), rollout.mesh, model, config_.labels, rollout.random);
    });
  });
  std::vector<Sample> samples;
  for (Rollout& rollout : rollouts) std::ranges::move(rollout.samples, std::back_inserter(samples));
  return samples;
}

void Replay::label_ahead(int round, Model model) {
  const int threads = std::max(1, omp_get_max_threads() - kThreadsFeedingAGpu);
  ahead_ = std::async(std::launch::async, [this, round, threads, model = std::move(model)] {
    set_network_threads(threads);
    return label_own_share(round, model);
  });
}

void Replay::label(int round, const Model& model) {
  std::vector<Sample> samples = ahead_.valid() ? ahead_.get() : label_own_share(round, model);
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
    draws.push_back({&sample, &graphs_.at(sample.mesh), random});
  }
  return draws;
}

}  // namespace muslin
