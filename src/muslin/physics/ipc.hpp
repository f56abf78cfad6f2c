#pragma once

#include "muslin/physics/candidates.hpp"
#include "muslin/physics/drive.hpp"
#include "muslin/physics/ipc_settings.hpp"
#include "muslin/physics/newton_system.hpp"
#include "muslin/physics/relax/relaxer.hpp"
#include "muslin/physics/step_report.hpp"

namespace muslin {

// The reference engine: implicit Euler with incremental potential contact. A step depends on the state alone.
class IpcSolver {
 public:
  IpcSolver(const Cloth& cloth, const Surfaces& surfaces, const World& world, const IpcSettings& settings = {});

  // The state must be clean, and stays so.
  StepReport step(State& state, const Targets& targets);

  // N, on each of the collider's vertices, in the step that ended at `x`.
  Points collider_forces(std::span<const Vec3> x) const;

 private:
  Points first_guess(const State& state, std::span<const Vec3> goal, const Potential& potential, StepReport& report);
  std::vector<Friction> frictions_at(std::span<const Vec3> earlier, std::span<const Vec3> x,
                                     const std::vector<Barrier>& barriers, std::span<const Vec3> start) const;
  void stiffen_crushed(Potential& potential, std::span<const Vec3> x);
  void yield_to_pinches(Potential& potential, std::span<const Vec3> x, std::span<const Vec3> goal);
  void measure(Potential& potential, std::span<const Vec3> x);
  bool take_detour(Potential& potential, Points detour, Points& x);
  bool search_line(Potential& potential, std::span<const Vec3> direction, double longest, Points& x,
                   StepReport& report);
  bool minimise(Potential& potential, Points& x, double tolerance, StepReport& report);

  const Cloth& cloth_;
  const Surfaces& surfaces_;
  World world_;
  IpcSettings settings_;
  BroadPhase broad_phase_;
  Guard guard_;
  Relaxer relaxer_;
  Candidates candidates_;
  NewtonSystem system_;
  double least_stiffness_;  // N/m

  // These last for one step.
  std::vector<Barrier> barriers_;
  std::vector<Friction> frictions_;
  Stopwatch watch_;
  Points before_move_;                    // Newton's last
  double cloth_energy_ = 0, energy_ = 0;  // J, where it ended: the cloth's own, and all
};

}  // namespace muslin
