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
  // prepare.hpp.
  explicit Simulator(const Trajectory& scene, const Options& options = {});
  Simulator(Simulator&&) noexcept;
  Simulator& operator=(Simulator&&) noexcept;
  ~Simulator();

  // Moves the collider's vertices and the pins to these places over one step.
  StepReport step(const Targets& targets);

  const State& state() const { return state_; }
  const Setup& setup() const;

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
  State state_;
};

// Throws, saying where, unless nothing crosses or touches.
void require_clean(const Surfaces& surfaces, std::span<const Vec3> x);

}  // namespace muslin
