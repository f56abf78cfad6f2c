#include "muslin/training/labelling.hpp"

#include "muslin/physics/ipc.hpp"
#include "muslin/simulation/neural_stepper.hpp"
#include "muslin/simulation/simulator.hpp"

namespace muslin {
namespace {

constexpr double kShareFromTheStart = 0.2;
constexpr double kRuinedStrain = 0.1;  // states beyond this teach nothing, and take the solver long

}  // namespace

std::vector<Sample> label_rollout(const Trajectory& run, int run_index, const Model& model,
                                  const TrainingConfig& config, Random& random) {
  const Setup setup(run);
  const int relax = static_cast<int>(std::lround(random.log_uniform(config.least_relax, config.most_relax)));
  NeuralStepper stepper(setup, {.model = model, .relax = relax});
  const int last = static_cast<int>(run.cloth.size()) - 1;
  std::vector<Sample> samples;

  if (last > 0) {
    const int first = random.integer(0, last - 1);
    for (int frame = first; frame < std::min(last, first + config.recorded_labels); ++frame) {
      State state = state_at(setup.cloth, run, frame);
      stepper.step(state, Pose(run, frame + 1));
      samples.emplace_back(run_index, stepper.features(), stepper.relaxed(), to_points(run.cloth[frame + 1]));
    }
    stepper.forget();
  }

  const int first = random.chance(kShareFromTheStart) ? 0 : random.integer(0, last);
  // Short rollouts are as likely as long ones, which weights the first frames after a restart.
  const int frames =
      first == 0 ? 2 * config.rollout_frames : random.integer((config.rollout_frames + 3) / 4, config.rollout_frames);
  const int labels = first == 0 ? 2 * config.labels : config.labels;
  IpcSolver solver(setup.cloth, setup.surfaces, setup.world);
  State state = state_at(setup.cloth, run, first);
  require_clean(setup.surfaces, state.x);
  for (int step = 0, left = labels; left > 0 && step < frames && setup.cloth.mean_strain(state.x) < kRuinedStrain;
       ++step) {
    State solved = state;
    const Pose pose(run, first + step + 1);
    stepper.step(state, pose);
    if (!random.chance(static_cast<double>(left) / (frames - step))) continue;
    --left;
    solver.step(solved, pose);
    samples.emplace_back(run_index, stepper.features(), stepper.relaxed(), solved.x);
  }
  return samples;
}

}  // namespace muslin
