#include "muslin/simulation/simulator.hpp"

#include "muslin/collision/crossings.hpp"
#include "muslin/mesh/error.hpp"
#include "muslin/physics/ipc.hpp"
#include "muslin/simulation/neural_stepper.hpp"

namespace muslin {

struct Simulator::Parts {
  explicit Parts(const Trajectory& scene) : setup(scene) {}

  Setup setup;
  std::unique_ptr<IpcSolver> ipc;
  std::unique_ptr<NeuralStepper> neural;
};

Simulator::Simulator(const Trajectory& scene, const Options& options)
    : parts_(std::make_unique<Parts>(scene)), state_(state_at(scene, 0)) {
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

StepReport Simulator::step(std::span<const Vec3> next_collider) {
  const size_t expected = state_.x.size() - state_.velocity.size();
  if (next_collider.size() != expected) {
    throw Error("the collider's pose has {} vertices; the scene's has {}", next_collider.size(), expected);
  }
  if (!std::all_of(next_collider.begin(), next_collider.end(), [](const Vec3& p) { return p.allFinite(); })) {
    throw Error("the collider's pose holds NaN or infinity");
  }
  return parts_->ipc ? parts_->ipc->step(state_, next_collider) : parts_->neural->step(state_, next_collider);
}

void require_clean(const Surfaces& surfaces, std::span<const Vec3> x) {
  BroadPhase broad_phase(surfaces);
  const Crossings crossings = count_crossings(surfaces, broad_phase, x);
  if (crossings.total() == 0) return;
  const Vec3& at = crossings.example;
  throw Error(
      "the first frame must be clean, but the cloth crosses or touches the collider in {} places and itself in {}, "
      "one of them near ({:.4g}, {:.4g}, {:.4g}); {}",
      crossings.collider, crossings.self, at.x(), at.y(), at.z(),
      crossings.collider > 0 ? "move it clear of the collider" : "weld its seams and part its layers");
}

}  // namespace muslin
