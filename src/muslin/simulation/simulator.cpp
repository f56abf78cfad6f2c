#include "muslin/simulation/simulator.hpp"

#include "muslin/collision/crossings.hpp"
#include "muslin/mesh/error.hpp"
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
  std::unique_ptr<IpcSolver> ipc;
  std::unique_ptr<NeuralStepper> neural;
};

Simulator::Simulator(const Trajectory& scene, const Options& options)
    : parts_(std::make_unique<Parts>(scene)), state_(state_at(parts_->setup.cloth, scene, 0)) {
  const Setup& setup = parts_->setup;
  if (options.engine == Engine::ipc || options.guard) require_clean(setup.surfaces, state_.x);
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
  return parts_->ipc ? parts_->ipc->step(state_, targets) : parts_->neural->step(state_, targets);
}

void require_clean(const Surfaces& surfaces, std::span<const Vec3> x) {
  BroadPhase broad_phase(surfaces);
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
