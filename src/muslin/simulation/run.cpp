#include "muslin/simulation/run.hpp"

#include <nlohmann/json.hpp>
#include <numeric>

#include "muslin/simulation/setup.hpp"

namespace muslin {

int64_t Report::total_crossings() const { return std::accumulate(crossings.begin(), crossings.end(), int64_t{0}); }

double Report::mean_step_ms() const {
  return std::accumulate(step_ms.begin(), step_ms.end(), 0.0) /
         static_cast<double>(std::max<size_t>(1, step_ms.size()));
}

void Report::append(const Report& other) {
  step_ms.insert(step_ms.end(), other.step_ms.begin(), other.step_ms.end());
  for (const auto& [stage, spent] : other.stage_ms) stage_ms[stage] += spent;
  crossings.insert(crossings.end(), other.crossings.begin(), other.crossings.end());
  collider_yield_m = std::max(collider_yield_m, other.collider_yield_m);
  newton_iterations += other.newton_iterations;
  unconverged_steps += other.unconverged_steps;
}

void to_json(nlohmann::json& json, const Report& report) {
  json = {{"step_ms", report.step_ms},
          {"stage_ms", report.stage_ms},
          {"crossings", report.total_crossings()},
          {"crossings_by_frame", report.crossings},
          {"collider_yield_m", report.collider_yield_m},
          {"newton_iterations", report.newton_iterations},
          {"unconverged_steps", report.unconverged_steps}};
}

Recorder::Recorder(const Trajectory& scene, const Surfaces& surfaces, size_t frames, Progress progress)
    : scene_(scene), surfaces_(surfaces), broad_phase_(surfaces), frames_(frames), progress_(std::move(progress)) {
  Trajectory& out = run_.trajectory;
  out.rest = scene.rest;
  out.first_displacement = scene.first_displacement;
  out.collider_triangles = scene.collider_triangles;
  out.dt = scene.dt;
  out.material = scene.material;
  add(positions_at(scene, 0));
}

void Recorder::add(std::span<const Vec3> x) {
  Trajectory& out = run_.trajectory;
  const size_t frame = next_frame();
  out.cloth.push_back(to_frame(x.first(surfaces_.cloth_vertices)));

  Frame collider = to_frame(x.subspan(surfaces_.cloth_vertices));
  const Frame& commanded = scene_.commanded_collider_at(frame);
  for (size_t v = 0; v < collider.size(); ++v) {
    run_.report.collider_yield_m = std::max<double>(run_.report.collider_yield_m, (collider[v] - commanded[v]).norm());
  }
  // The last pose holds, so it is repeated only once another follows.
  if (frame == 0 || collider != out.collider.back()) {
    if (frame > 0) out.collider.resize(frame, Frame(out.collider.back()));
    out.collider.push_back(std::move(collider));
  }
  run_.report.crossings.push_back(count_crossings(surfaces_, broad_phase_, positions_at(out, frame)).total());
  if (progress_) progress_(frame + 1, frames_);
}

void Recorder::add(std::span<const Vec3> x, const StepReport& step, double milliseconds) {
  Report& report = run_.report;
  report.step_ms.push_back(milliseconds);
  for (const auto& [stage, spent] : step.stage_ms) report.stage_ms[stage] += spent;
  report.newton_iterations += step.newton_iterations;
  report.unconverged_steps += step.converged ? 0 : 1;
  add(x);
}

Run Recorder::finish() && {
  for (size_t frame = 0; run_.report.collider_yield_m > 0 && frame < next_frame(); ++frame) {
    run_.trajectory.collider_target.push_back(scene_.commanded_collider_at(frame));
  }
  return std::move(run_);
}

}  // namespace muslin
