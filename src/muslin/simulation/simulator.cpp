#include "muslin/simulation/simulator.hpp"

#include "muslin/collision/crossings.hpp"
#include "muslin/mesh/error.hpp"
#include "muslin/physics/air.hpp"
#include "muslin/physics/contact_forces.hpp"
#include "muslin/physics/ipc.hpp"
#include "muslin/simulation/neural_stepper.hpp"

namespace muslin {

namespace {

void check_pose(const char* name, std::span<const Vec3> pose, size_t expected) {
  if (pose.size() != expected) throw Error("{} has {} vertices; the scene's has {}", name, pose.size(), expected);
  if (!std::ranges::all_of(pose, [](const Vec3& p) { return p.allFinite(); }))
    throw Error("{} holds NaN or infinity", name);
}

}  // namespace

struct Simulator::Parts {
  explicit Parts(const Trajectory& scene) : setup(scene) {}

  Setup setup;
  bool needs_clean = true;
  Points velocities;  // at the start of the last step, if there was one
  std::unique_ptr<IpcSolver> ipc;
  std::unique_ptr<NeuralStepper> neural;
};

Simulator::Simulator(const Trajectory& scene, const Options& options)
    : parts_(std::make_unique<Parts>(scene)), state_(state_at(parts_->setup.cloth, scene, 0)) {
  const Setup& setup = parts_->setup;
  parts_->needs_clean = options.engine == Engine::ipc || options.guard;
  if (parts_->needs_clean) require_clean(setup.surfaces, state_.x);
  if (options.engine == Engine::ipc) {
    parts_->ipc = std::make_unique<IpcSolver>(setup.cloth, setup.surfaces, setup.world, options.ipc);
  } else {
    parts_->neural = std::make_unique<NeuralStepper>(setup, options);
  }
}

Simulator::Simulator(Simulator&&) noexcept = default;
Simulator& Simulator::operator=(Simulator&&) noexcept = default;
Simulator::~Simulator() = default;

const Setup& Simulator::setup() const { return parts_->setup; }

StepReport Simulator::step(const Targets& targets) {
  check_pose("the collider's pose", targets.collider, state_.x.size() - state_.velocity.size());
  if (!targets.pins.empty()) check_pose("the pins' pose", targets.pins, setup().cloth.pins.size());
  apply_air(setup().cloth, setup().world, state_);
  parts_->velocities = state_.velocity;
  return parts_->ipc ? parts_->ipc->step(state_, targets) : parts_->neural->step(state_, targets);
}

void Simulator::restore(State state) {
  check_pose("the state", state.x, state_.x.size());
  check_pose("the state's velocity", state.velocity, state_.velocity.size());
  check_pose("the state's memory", state.memory, state.memory.size());
  for (int last = -1; const Yield& yield : state.yields) {
    if (yield.vertex <= std::exchange(last, yield.vertex) || yield.vertex >= std::ssize(state.x) ||
        !yield.offset.allFinite())
      throw Error("the state's yields must be finite, and of the scene's vertices in order");
  }
  if (parts_->needs_clean) require_clean(setup().surfaces, state.x);
  state_ = std::move(state);
  parts_->velocities.clear();
}

Points Simulator::collider_forces() const {
  if (parts_->velocities.empty()) return Points(state_.x.size() - state_.velocity.size(), Vec3::Zero());
  return balanced_forces(parts_->ipc ? parts_->ipc->collider_forces(state_.x) : parts_->neural->collider_forces(),
                         setup().cloth, setup().world, parts_->velocities, state_);
}

void require_clean(const Surfaces& surfaces, std::span<const Vec3> x) {
  BroadPhase broad_phase(surfaces);
  require_clean(broad_phase, x);
}

void require_clean(BroadPhase& broad_phase, std::span<const Vec3> x) {
  const Crossings crossings = count_crossings(broad_phase, x);
  if (crossings.total() == 0) return;
  const Vec3& at = crossings.example;
  throw Error(
      "the first frame must be clean, but the cloth crosses or touches the collider in {} places and itself in {}, "
      "one of them near ({:.4g}, {:.4g}, {:.4g}); {}",
      crossings.collider, crossings.self, at.x(), at.y(), at.z(),
      crossings.collider > 0 ? "move it clear of the collider" : "weld its seams and part its layers");
}

}  // namespace muslin
