#include "muslin/training/lessons/windows.hpp"

#include <numbers>

#include "muslin/mesh/error.hpp"
#include "muslin/training/lessons/draws.hpp"

namespace muslin {
namespace {

void move_whole(Trajectory& run, const Eigen::Affine3d& by) {
  transform(run.rest, by);
  for (Track* track : {&run.cloth, &run.collider, &run.collider_target})
    track->change_each([&](Frame& frame, size_t) { transform(frame, by); });
  transform(run.first_displacement, Eigen::Affine3d(by.linear()));
}

}  // namespace

int rollout_at(const WindowSettings& settings, int step) {
  if (step >= settings.rollout_ramp) return settings.longest_rollout;
  return 1 + static_cast<int>(int64_t{settings.longest_rollout - 1} * step / settings.rollout_ramp);
}

WindowStream::WindowStream(std::span<const StoredRun> runs, const TrainingConfig& config, const NetworkConfig& network,
                           const Peers& peers, int first_step)
    : config_(config), network_(network), first_sample_(peers.rank * config.batch), next_step_(first_step) {
  const int least = network.context() + network.block;
  std::ranges::copy_if(runs, std::back_inserter(runs_), [&](const StoredRun& run) { return run.frames >= least; });
  if (runs_.empty()) throw Error("this network learns from runs of at least {} frames, and 'data' holds none", least);
}

Window WindowStream::read(int step, int sample) const {
  const WindowSettings& settings = config_.windows;
  Random random = draws_for_sample(config_.seed, step, sample);
  const StoredRun& stored = runs_[random.integer(0, static_cast<int>(runs_.size()) - 1)];
  const int frames = static_cast<int>(stored.frames), context = network_.context();
  const int count =
      context + network_.block * std::min(rollout_at(settings, step), (frames - context) / network_.block);
  Window window{stored.read({random.integer(0, frames - count), count}), {}};

  const double angle = random.uniform(0, settings.rotate ? 2 * std::numbers::pi : 0);
  const Eigen::Translation3d shift(random.in_cube(settings.shift));
  if (settings.rotate || settings.shift > 0) move_whole(window.run, shift * Eigen::AngleAxisd(angle, Vec3::UnitY()));
  for (int frame = 0; frame < context; ++frame) window.given.push_back(window.run.cloth[frame]);
  for (size_t frame = 0; frame < window.given.size() && settings.noise > 0; ++frame) {
    for (Eigen::Vector3f& point : window.given[frame]) point += (settings.noise * random.normal()).cast<float>();
  }
  return window;
}

std::vector<Window> WindowStream::next() {
  for (; std::ssize(ahead_) <= config_.windows.readers && next_step_ < config_.steps; ++next_step_) {
    ahead_.push_back(std::async(std::launch::async, [this, step = next_step_] {
      std::vector<Window> batch;
      for (int i = 0; i < config_.batch; ++i) batch.push_back(read(step, first_sample_ + i));
      return batch;
    }));
  }
  std::future<std::vector<Window>> batch = std::move(ahead_.front());
  ahead_.pop_front();
  return batch.get();
}

}  // namespace muslin
