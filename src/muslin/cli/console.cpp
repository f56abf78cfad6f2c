#include "muslin/cli/console.hpp"

#include "muslin/cli/interruption.hpp"

namespace muslin::cli {
namespace {

void print_yielding(const char* subject, const Yielding& yielding) {
  if (yielding.most == 0) return;
  const Vec3& at = yielding.place;
  fmt::print(stderr, "{} gave way by up to {:.3g} m, in frame {} at vertex {} ({:.4g}, {:.4g}, {:.4g})\n", subject,
             yielding.most, yielding.frame, yielding.vertex, at.x(), at.y(), at.z());
}

}  // namespace

void Pacer::operator()(const std::string& stage, double share_done) {
  constexpr double kMillisecondsBetweenLines = 3000;
  spent_ += watch_.lap();
  // Lines thin out as a job grows long, so that a day's log stays short.
  if (spent_ - told_ < std::max(kMillisecondsBetweenLines, spent_ / 50) || share_done <= 0 || share_done >= 1) return;
  told_ = spent_;
  fmt::print(stderr, "{}, about {:.0f} s left\n", stage, spent_ / 1e3 * (1 - share_done) / share_done);
}

Progress frame_progress() {
  return [pacer = Pacer()](size_t done, size_t total) mutable {
    if (done == 1) defer_interruptions();
    pacer(fmt::format("frame {} of {}", done, total), static_cast<double>(done) / static_cast<double>(total));
    return !is_interrupted();
  };
}

void print_notice(const std::string& notice) { fmt::print(stderr, "{}\n", notice); }

void print_summary(const Run& run) {
  const Report& report = run.report;
  fmt::print(stderr, "{} frames of {} vertices, {:.1f} ms a step, {} crossings\n", run.trajectory.cloth.size(),
             run.trajectory.rest.vertices.size(), report.mean_step_ms(), report.total_crossings());
  if (const UntangleReport& start = report.start; start.found.total() > 0) {
    fmt::print(stderr,
               "the cloth started through itself in {} places and the collider in {}; freeing it moved {} vertices by "
               "up to {:.3g} m\n",
               start.found.self, start.found.collider, start.moved_vertices, start.farthest_move_m);
  }
  print_yielding("the collider pinched the cloth, and", report.collider_yield);
  print_yielding("a pin was in the way, and", report.pin_yield);
  if (report.unconverged_steps > 0) {
    fmt::print(stderr, "Newton stopped short of its tolerance in {} of the steps\n", report.unconverged_steps);
  }
}

}  // namespace muslin::cli
