#include "muslin/training/metrics.hpp"

#include <numeric>

#include "muslin/collision/colliding.hpp"
#include "muslin/mesh/error.hpp"
#include "muslin/mesh/subdivision.hpp"
#include "muslin/mesh/topology.hpp"
#include "muslin/simulation/prepare.hpp"
#include "muslin/simulation/scene.hpp"
#include "muslin/simulation/setup.hpp"
#include "muslin/simulation/simulate.hpp"

namespace muslin {
namespace {

double mean_distance(const Frame& ours, const Frame& truth) {
  double sum = 0;
  for (size_t v = 0; v < truth.size(); ++v) sum += (ours[v] - truth[v]).norm();
  return sum / static_cast<double>(truth.size());
}

double marked_share(const std::vector<uint8_t>& marks) {
  return static_cast<double>(std::ranges::count(marks, 1)) / static_cast<double>(marks.size());
}

}  // namespace

Metrics compare(const Trajectory& rollout, const Trajectory& truth) {
  const size_t frames = std::min(rollout.cloth.size(), truth.cloth.size());
  if (frames < 2) throw Error("it has one frame, so there is nothing to compare");
  const auto steps = static_cast<double>(frames - 1);
  const Surfaces surfaces = surfaces_of(rollout);
  const std::vector<Edge> edges = unique_edges(rollout.rest.triangles);
  CollisionCensus census(surfaces);
  Metrics metrics;
  metrics.error_by_frame_m.push_back(mean_distance(rollout.cloth.front(), truth.cloth.front()));
  for (size_t frame = 1; frame < frames; ++frame) {
    metrics.error_m +=
        metrics.error_by_frame_m.emplace_back(mean_distance(rollout.cloth[frame], truth.cloth[frame])) / steps;
    const Points x = positions_at(rollout, frame);
    const Colliding colliding = census(x);
    metrics.collider_collision += marked_share(colliding.with_collider) / steps;
    metrics.self_collision += marked_share(colliding.with_self) / steps;
    metrics.crossings += colliding.crossings;
    metrics.strain += mean_strain(edges, rollout.rest.vertices, x) / steps;
  }
  return metrics;
}

Metrics score(const Trajectory& recorded, const Options& options, const Trial& trial) {
  const Trajectory truth = resampled(recorded, kMostFrames), scene = subdivided(truth, trial.vertices);
  const size_t frames = truth.cloth.size();
  const Run whole = simulate(scene, frames, options);
  Metrics metrics = compare(whole.trajectory, truth);
  metrics.step_ms = whole.report.mean_step_ms();
  if (!trial.restarts) return metrics;

  // The first restart is how that rollout began.
  const size_t opening = std::min(Metrics::kRestartFrames + 1, frames);
  double sum = std::reduce(&metrics.error_by_frame_m[1], metrics.error_by_frame_m.data() + opening);
  const size_t given = options.model && options.engine == Engine::neural ? options.model->config().block : 1;
  size_t scored = opening - 1;
  for (size_t first = Metrics::kRestartFrames; first + given < frames; first += Metrics::kRestartFrames) {
    const size_t count = std::min(Metrics::kRestartFrames + 1, frames - first);
    const Run part = simulate(excerpt(scene, first, count + given), count, options);
    for (size_t frame = 1; frame < count; ++frame, ++scored)
      sum += mean_distance(part.trajectory.cloth[frame], truth.cloth[first + frame]);
    metrics.crossings += part.report.total_crossings();
  }
  metrics.restart_error_m = sum / static_cast<double>(scored);
  return metrics;
}

Metrics combined(std::span<const Metrics> runs) {
  Metrics all;
  std::vector<double> runs_at;  // each frame
  const auto count = static_cast<double>(runs.size());
  for (const Metrics& run : runs) {
    for (const auto mean :
         {&Metrics::error_m, &Metrics::collider_collision, &Metrics::self_collision, &Metrics::strain})
      all.*mean += run.*mean / count;
    for (const auto mean : {&Metrics::restart_error_m, &Metrics::step_ms}) {
      if (run.*mean) all.*mean = (all.*mean).value_or(0) + *(run.*mean) / count;
    }
    all.crossings += run.crossings;
    runs_at.resize(std::max(runs_at.size(), run.error_by_frame_m.size()));
    all.error_by_frame_m.resize(runs_at.size());
    for (size_t frame = 0; frame < run.error_by_frame_m.size(); ++frame)
      all.error_by_frame_m[frame] += (run.error_by_frame_m[frame] - all.error_by_frame_m[frame]) / ++runs_at[frame];
  }
  return all;
}

}  // namespace muslin
