#include "muslin/simulation/simulate.hpp"

#include "muslin/simulation/paper_rollout.hpp"
#include "muslin/simulation/simulator.hpp"

namespace muslin {

Run simulate(const Trajectory& scene, size_t frames, Options options, const Progress& progress) {
  if (options.engine == Engine::neural && options.model && options.model->config().head == Head::positions) {
    return roll_out_paper_model(scene, frames, std::move(options), progress);
  }
  Simulator simulator(scene, options);
  Recorder recorder(scene, simulator.setup().surfaces, frames, progress);
  while (!recorder.done()) {
    Stopwatch watch;
    const StepReport step = simulator.step(to_points(scene.commanded_collider_at(recorder.next_frame())));
    recorder.add(simulator.state().x, step, watch.lap());
  }
  Run run = std::move(recorder).finish();
  run.trajectory.material = simulator.setup().cloth.material.fields();
  return run;
}

Run guard_trajectory(const Trajectory& proposal, const Progress& progress) {
  const Surfaces surfaces = surfaces_of(proposal);
  Points clean = positions_at(proposal, 0);
  require_clean(surfaces, clean);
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
  return std::move(recorder).finish();
}

}  // namespace muslin
