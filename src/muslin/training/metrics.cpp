#include "muslin/training/metrics.hpp"

#include "muslin/mesh/error.hpp"
#include "muslin/physics/cloth.hpp"
#include "muslin/simulation/prepare.hpp"
#include "muslin/simulation/scene.hpp"
#include "muslin/simulation/simulate.hpp"

namespace muslin {
namespace {

// The sum over the rollout's frames of the mean vertex distance; its first frame is frame `first` of the truth.
double summed_error(const Trajectory& rollout, const Trajectory& truth, size_t first) {
  double sum = 0;
  for (size_t frame = 1; frame < rollout.cloth.size(); ++frame) {
    const Frame& ours = rollout.cloth[frame];
    for (size_t v = 0; v < ours.size(); ++v) sum += (ours[v] - truth.cloth[first + frame][v]).norm();
  }
  return sum / static_cast<double>(truth.rest.vertices.size());
}

}  // namespace

Metrics score(const Trajectory& recorded, const Options& options) {
  const Trajectory truth = resampled(recorded, kMostFrames);
  const size_t frames = truth.cloth.size();
  if (frames < 2) throw Error("it has one frame, so there is nothing to compare with");
  const auto steps = static_cast<double>(frames - 1);
  const Run whole = simulate(truth, frames, options);
  Metrics metrics{.error_m = summed_error(whole.trajectory, truth, 0) / steps,
                  .step_ms = whole.report.mean_step_ms(),
                  .crossings = whole.report.total_crossings()};
  const Cloth cloth(truth.rest, Material());
  for (size_t frame = 1; frame < frames; ++frame)
    metrics.strain += cloth.mean_strain(to_points(whole.trajectory.cloth[frame])) / steps;

  for (size_t first = 0; first + 1 < frames; first += Metrics::kRestartFrames) {
    const size_t count = std::min(Metrics::kRestartFrames + 1, frames - first);
    const Run part = simulate(excerpt(truth, first, count), count, options);
    metrics.restart_error_m += summed_error(part.trajectory, truth, first) / steps;
    metrics.crossings += part.report.total_crossings();
  }
  return metrics;
}

Metrics combined(std::span<const Metrics> runs) {
  Metrics all;
  const auto count = static_cast<double>(runs.size());
  for (const Metrics& run : runs) {
    all.error_m += run.error_m / count;
    all.restart_error_m += run.restart_error_m / count;
    all.strain += run.strain / count;
    all.step_ms += run.step_ms / count;
    all.crossings += run.crossings;
  }
  return all;
}

}  // namespace muslin
