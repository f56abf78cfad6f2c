#include "muslin/training/lessons/labelling.hpp"

#include "muslin/physics/air.hpp"
#include "muslin/physics/ipc.hpp"
#include "muslin/simulation/neural_stepper.hpp"
#include "muslin/simulation/prepare.hpp"
#include "muslin/simulation/simulator.hpp"

namespace muslin {
namespace {

constexpr double kShareFromTheStart = 0.15;
constexpr double kSharePinned = 0.25;  // of the scenes with no recorded frames
constexpr double kShareAtUsualEffort = 0.6;
// Of the default iterations, so that a model serves any of them. Few on a coarse cloth stand for the usual on a fine
// one.
constexpr double kLeastEffort = 0.25, kMostEffort = 2.5;
constexpr int kLabelIterations = 2;     // later ones settle wrinkles, which are finer than a patch
constexpr int kFineFrom = 8000;         // vertices; from here the solver is slow, and rollouts are kept short
constexpr double kRuinedStrain = 0.15;  // states beyond this teach nothing, and take the solver long

// The scenarios have no pins, and users' scenes do: this holds the cloth by its far end along a direction or two.
void pin_at_random(Trajectory& scene, Random& random) {
  const Points x = to_points(scene.cloth.front());
  std::vector<uint8_t> held(x.size(), 0);
  for (int count = random.integer(1, 2); count > 0; --count) {
    const Vec3 direction = random.direction();
    const auto along = [&](const Vec3& point) { return point.dot(direction); };
    const auto [least, most] = std::ranges::minmax(x, {}, along);
    const double bound = std::lerp(along(most), along(least), random.log_uniform(0.003, 0.1));
    for (size_t v = 0; v < x.size(); ++v) held[v] |= along(x[v]) >= bound ? 1 : 0;
  }
  for (int v = 0; v < std::ssize(x); ++v) {
    if (held[v] != 0) scene.pins.push_back(v);
  }
}

}  // namespace

std::vector<Sample> label_rollout(Trajectory run, int mesh, const Model& model, const LabelSettings& settings,
                                  Random& random) {
  const int last = static_cast<int>(run.cloth.size()) - 1;
  free_start(run);
  if (last == 0 && run.collider.size() == 1 && run.pins.empty() && run.attached.empty() && random.chance(kSharePinned))
    pin_at_random(run, random);
  aim_pins(run);
  const Setup setup(run);
  const bool is_fine = setup.cloth.size() >= kFineFrom;
  const double effort =
      is_fine || random.chance(kShareAtUsualEffort) ? 1 : random.log_uniform(kLeastEffort, kMostEffort);
  NeuralStepper stepper(setup, {.model = model, .relax = static_cast<int>(effort * default_relax(setup.cloth))});
  std::vector<Sample> samples;

  // In short stretches, so that most have a step before them.
  Points memory;
  for (int frame = last, count = 0; last > 0 && count < settings.recorded; ++frame, ++count) {
    if (frame == last || count % 4 == 0) {
      frame = random.integer(0, last - 1);
      memory.clear();
    }
    State state = state_at(setup.cloth, run, frame);
    state.memory = std::move(memory);
    apply_air(setup.cloth, setup.world, state);
    stepper.step(state, Pose(run, frame + 1));
    memory = std::move(state.memory);
    samples.emplace_back(mesh, stepper.features(), stepper.relaxed(), to_points(run.cloth[frame + 1]));
  }

  const int first = random.chance(kShareFromTheStart) ? 0 : random.integer(0, last);
  // Short rollouts are as likely as long ones, which weights the first frames after a restart.
  const int longest = settings.rollout_frames;
  const bool is_long = first == 0 && !is_fine;
  const int frames = is_long ? 2 * longest : random.integer((longest + 3) / 4, longest);
  const int labels = is_long ? 2 * settings.solved : is_fine ? (settings.solved + 1) / 2 : settings.solved;
  IpcSolver solver(setup.cloth, setup.surfaces, setup.world, {.max_iterations = is_fine ? 1 : kLabelIterations});
  State state = state_at(setup.cloth, run, first);
  require_clean(setup.surfaces, state.x);
  for (int step = 0, left = labels; left > 0 && step < frames && setup.cloth.mean_strain(state.x) < kRuinedStrain;
       ++step) {
    apply_air(setup.cloth, setup.world, state);
    State solved = state;
    const Pose pose(run, first + step + 1);
    stepper.step(state, pose);
    if (!random.chance(static_cast<double>(left) / (frames - step))) continue;
    --left;
    solver.step(solved, pose);
    samples.emplace_back(mesh, stepper.features(), stepper.relaxed(), solved.x);
  }
  return samples;
}

}  // namespace muslin
