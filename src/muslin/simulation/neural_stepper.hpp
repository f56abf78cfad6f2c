#pragma once

#include "muslin/mesh/stopwatch.hpp"
#include "muslin/network/inference.hpp"
#include "muslin/physics/drive.hpp"
#include "muslin/physics/step_report.hpp"
#include "muslin/simulation/features.hpp"
#include "muslin/simulation/options.hpp"
#include "muslin/simulation/setup.hpp"

namespace muslin {

// The iterations that a step takes unless it is told otherwise.
int default_relax(const Cloth& cloth);

// The share of a step's correction that the next step starts from. A model suits only the share that it was trained
// with, so it says which in a note; one without the note carries nothing.
constexpr const char* kCarryNote = "carry";
constexpr double kMostCarry = 0.9;
double carry_of(const Model& model);

// A model that has seen little fine cloth overcorrects it. This note gives the vertices up to which it is trusted in
// full.
constexpr const char* kFinestNote = "finest";

// The neural engine: inertia, relax, the network's correction, relax, guard.
class NeuralStepper {
 public:
  NeuralStepper(const Setup& setup, const Options& options);

  StepReport step(State& state, const Targets& targets);

  // N, on each of the collider's vertices, in the last step.
  Points collider_forces() const { return relaxer_.collider_forces(); }

  // What the network saw in the last step, and the positions that it corrected.
  const Features& features() const { return *features_; }
  Points relaxed() const;

 private:
  Points prediction();
  Points carried_from(const State& state) const;
  Points correction();
  Points correct(const State& state, Points& x, StepReport& report, Stopwatch& watch);

  const Setup& setup_;
  int iterations_, late_iterations_;
  bool guarded_;
  double carry_ = 0, trust_ = 1;
  BroadPhase broad_phase_;
  Relaxer relaxer_;
  Guard guard_;
  Parts parts_;
  std::optional<Features> features_;
  std::optional<Corrector> corrector_;
  Points carried_;      // from the last correction; empty if nothing is
  Points uncorrected_;  // the relaxed cloth, less that
  std::vector<float> predicted_;
};

}  // namespace muslin
