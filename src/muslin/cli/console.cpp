#include "muslin/cli/console.hpp"

namespace muslin::cli {

Progress frame_progress() {
  constexpr double kMillisecondsBetweenLines = 3000;
  return [watch = Stopwatch(), spent = 0.0, told = 0.0](size_t done, size_t total) mutable {
    spent += watch.lap();
    if (spent - told < kMillisecondsBetweenLines || done == total) return;
    told = spent;
    fmt::print(stderr, "frame {} of {}, about {:.0f} s left\n", done, total,
               spent / 1e3 * static_cast<double>(total - done) / static_cast<double>(done));
  };
}

void print_summary(const Run& run) {
  const Report& report = run.report;
  fmt::print(stderr, "{} frames of {} vertices, {:.1f} ms a step, {} crossings\n", run.trajectory.cloth.size(),
             run.trajectory.rest.vertices.size(), report.mean_step_ms(), report.total_crossings());
  if (report.collider_yield_m > 0) {
    fmt::print(stderr, "the collider pinched the cloth, and gave way by up to {:.3g} m\n", report.collider_yield_m);
  }
  if (report.unconverged_steps > 0) {
    fmt::print(stderr, "Newton stopped short of its tolerance in {} of the steps\n", report.unconverged_steps);
  }
}

}  // namespace muslin::cli
