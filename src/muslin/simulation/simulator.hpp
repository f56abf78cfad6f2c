#pragma once

#include <memory>

#include "muslin/physics/step_report.hpp"
#include "muslin/simulation/options.hpp"
#include "muslin/simulation/setup.hpp"

namespace muslin {

// Steps a scene's cloth against collider poses that the caller supplies one at a time.
class Simulator {
 public:
  // Starts at the scene's first frame. Throws if that frame has crossings and the engine needs a clean one; see
  // prepare() in simulate.hpp.
  explicit Simulator(const Trajectory& scene, const Options& options = {});
  Simulator(Simulator&&) noexcept;
  Simulator& operator=(Simulator&&) noexcept;
  ~Simulator();

  // Moves the collider's vertices and the pins to these places over one step.
  StepReport step(const Targets& targets);

  const State& state() const { return state_; }
  const Setup& setup() const;

  // Goes back to a state of this scene, from which the same targets give the same steps again. Throws if it does not
  // fit, or is not clean where the engine needs that.
  void restore(State state);

  // N: what the cloth did to each of the collider's vertices in the last step; zero before any, or after a restore.
  Points collider_forces() const;

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
  State state_;
};

// Throws, saying where, unless nothing crosses or touches.
void require_clean(BroadPhase& broad_phase, std::span<const Vec3> x);
void require_clean(const Surfaces& surfaces, std::span<const Vec3> x);

}  // namespace muslin
