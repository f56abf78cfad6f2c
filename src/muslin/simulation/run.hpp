#pragma once

#include <functional>
#include <nlohmann/json_fwd.hpp>

#include "muslin/collision/untangle/untangle.hpp"
#include "muslin/mesh/trajectory.hpp"
#include "muslin/physics/step_report.hpp"

namespace muslin {

// The farthest that any of the collider's vertices, or any pin, stood from its target.
struct Yielding {
  std::vector<double> by_frame;  // m
  double most = 0;               // m
  size_t frame = 0;              // and when, which, and where
  int vertex = 0;
  Vec3 place = Vec3::Zero();

  // `vertices` numbers the points, if not from 0.
  void add(const Frame& points, const Frame& targets, std::span<const int> vertices = {});
};

struct Report {
  std::vector<double> step_ms;  // each step's wall time, all stages, no file I/O
  StageTimes stage_ms;          // summed over the steps
  std::vector<int> crossings;   // in each frame as it is saved, the first included
  Yielding collider_yield, pin_yield;
  UntangleReport start;
  int newton_iterations = 0;
  int unconverged_steps = 0;

  int64_t total_crossings() const;
  double mean_step_ms() const;

  // As if the other run followed this one.
  void append(const Report& other);
};

void to_json(nlohmann::json& json, const Report& report);

struct Run {
  Trajectory trajectory;
  Report report;
  bool is_cut_short = false;  // by its Progress
};

// Told how many frames are done, and how many there will be. If it returns false, the run ends with those.
using Progress = std::function<bool(size_t done, size_t total)>;

// Gathers a run frame by frame, and tests each for crossings as it will be saved.
class Recorder {
 public:
  // Takes the scene's first frame.
  Recorder(const Trajectory& scene, const Surfaces& surfaces, size_t frames, Progress progress);

  size_t next_frame() const { return run_.trajectory.cloth.size(); }
  bool done() const { return run_.is_cut_short || next_frame() >= frames_; }

  // `x` holds the cloth and then the collider.
  void add(std::span<const Vec3> x);
  void add(std::span<const Vec3> x, const StepReport& step, double milliseconds);

  Run finish() &&;

 private:
  const Trajectory& scene_;
  const Surfaces& surfaces_;
  BroadPhase broad_phase_;
  size_t frames_;
  Progress progress_;
  Run run_;
};

}  // namespace muslin
