#include "muslin/simulation/simulate.hpp"

#include "muslin/simulation/paper_rollout.hpp"
#include "muslin/simulation/prepare.hpp"
#include "muslin/simulation/scene.hpp"
#include "muslin/simulation/simulator.hpp"

namespace muslin {
namespace {

bool has_paper_head(const Options& options) {
  return options.engine == Engine::neural && options.model && options.model->config().head == Head::positions;
}

Run step_through(const Trajectory& scene, size_t frames, const Options& options, const Progress& progress) {
  Simulator simulator(scene, options);
  Recorder recorder(scene, simulator.setup().surfaces, frames, progress);
  while (!recorder.done()) {
    Stopwatch watch;
    const StepReport step = simulator.step(Pose(scene, recorder.next_frame()));
    recorder.add(simulator.state().x, step, watch.lap());
  }
  return std::move(recorder).finish();
}

// Makes the scene start where its settling ends.
void settle(Trajectory& scene, const Options& options, const Progress& progress) {
  const auto steps = static_cast<size_t>(std::lround(std::exchange(scene.surroundings.settle, 0) / kFrameTime));
  if (steps == 0) return;
  const Trajectory run = step_through(excerpt(scene, 0, 1), steps + 1, options, progress).trajectory;
  const size_t last = run.cloth.size() - 1;
  start_from(scene, positions_at(run, last));
  scene.first_displacement = to_frame(run.displacement_at(last));
}

}  // namespace

size_t given_frames(const Options& options) { return has_paper_head(options) ? options.model->config().block : 1; }

UntangleReport prepare(Trajectory& scene, const Options& options, const Progress& progress) {
  if (!has_paper_head(options)) {
    set_materials(scene, materials_of(scene));
    require_areas(scene.rest);
  } else if (scene.surroundings.settle > 0 || scene.surroundings.wind ||
             scene.surroundings.gravity != Surroundings().gravity) {
    throw Error("the paper's network knows nothing of settling, wind or another gravity");
  }
  require_within_limits(scene);
  const UntangleReport start = options.engine == Engine::ipc || options.guard ? free_start(scene) : UntangleReport();
  aim_pins(scene);
  settle(scene, options, progress);
  return start;
}

Run simulate(Trajectory scene, size_t frames, Options options, const Progress& progress, const Approval& approve) {
  blaming("the run",
          [&] { require_track_fits(static_cast<double>(frames), static_cast<double>(scene.cloth.vertices())); });
  const bool is_paper = has_paper_head(options);
  scene = resampled(std::move(scene), frames + (is_paper ? given_frames(options) : 0));
  const UntangleReport start = prepare(scene, options, progress);
  if (approve) approve(scene);
  Run run = is_paper ? roll_out_paper_model(scene, frames, std::move(options), progress)
                     : step_through(scene, frames, options, progress);
  run.report.start = start;
  return run;
}

Run guard_trajectory(Trajectory proposal, const Progress& progress, const Approval& approve) {
  require_within_limits(proposal);
  const UntangleReport start = free_start(proposal);
  if (approve) approve(proposal);
  const Surfaces surfaces = surfaces_of(proposal);
  Points clean = positions_at(proposal, 0);
  BroadPhase broad_phase(surfaces);
  Guard guard(surfaces, broad_phase);
  Recorder recorder(proposal, surfaces, proposal.cloth.size(), progress);
  while (!recorder.done()) {
    Stopwatch watch;
    Points x = positions_at(proposal, recorder.next_frame());
    StepReport step;
    step.guard = guard(clean, x);
    const double milliseconds = step.stage_ms["guard"] = watch.lap();
    clean = std::move(x);
    recorder.add(clean, step, milliseconds);
  }
  Run run = std::move(recorder).finish();
  run.report.start = start;
  return run;
}

}  // namespace muslin
