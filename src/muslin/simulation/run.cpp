#include "muslin/simulation/run.hpp"

#include <nlohmann/json.hpp>
#include <numeric>

#include "muslin/simulation/setup.hpp"

namespace muslin {

void Yielding::add(const Frame& points, const Frame& targets, std::span<const int> vertices) {
  double& now = by_frame.emplace_back(0);
  for (int i = 0; i < std::ssize(targets); ++i) {
    const int v = vertices.empty() ? i : vertices[i];
    now = std::max<double>(now, (points[v] - targets[i]).norm());
    if (now > most)
      std::tie(most, frame, vertex, place) = std::tuple(now, by_frame.size() - 1, v, points[v].cast<double>());
  }
}

int64_t Report::total_crossings() const { return std::accumulate(crossings.begin(), crossings.end(), int64_t{0}); }

double Report::mean_step_ms() const {
  return std::accumulate(step_ms.begin(), step_ms.end(), 0.0) /
         static_cast<double>(std::max<size_t>(1, step_ms.size()));
}

void Report::append(const Report& other) {
  step_ms.append_range(other.step_ms);
  for (const auto& [stage, spent] : other.stage_ms) stage_ms[stage] += spent;
  crossings.append_range(other.crossings);
  collider_yield.most = std::max(collider_yield.most, other.collider_yield.most);
  pin_yield.most = std::max(pin_yield.most, other.pin_yield.most);
  newton_iterations += other.newton_iterations;
  unconverged_steps += other.unconverged_steps;
}

void to_json(nlohmann::json& json, const Report& report) {
  json = {{"step_ms", report.step_ms},
          {"stage_ms", report.stage_ms},
          {"crossings", report.total_crossings()},
          {"crossings_by_frame", report.crossings},
          {"newton_iterations", report.newton_iterations},
          {"unconverged_steps", report.unconverged_steps}};
  for (const auto& [name, yielding] : {std::pair<std::string, const Yielding&>("collider_yield", report.collider_yield),
                                       {"pin_yield", report.pin_yield}}) {
    json[name + "_m"] = yielding.most;
    if (yielding.most == 0 || yielding.by_frame.empty()) continue;
    json[name] = {{"frame", yielding.frame},
                  {"vertex", yielding.vertex},
                  {"place", {yielding.place.x(), yielding.place.y(), yielding.place.z()}},
                  {"by_frame_m", yielding.by_frame}};
  }
  if (report.start.found.total() == 0) return;
  json["untangled"] = {{"self_crossings", report.start.found.self},
                       {"collider_crossings", report.start.found.collider},
                       {"moved_vertices", report.start.moved_vertices},
                       {"farthest_move_m", report.start.farthest_move_m}};
}

Recorder::Recorder(const Trajectory& scene, const Surfaces& surfaces, size_t frames, Progress progress)
    : scene_(scene), surfaces_(surfaces), broad_phase_(surfaces), frames_(frames), progress_(std::move(progress)) {
  Trajectory& out = run_.trajectory;
  out.rest = scene.rest;
  out.first_displacement = scene.first_displacement;
  out.collider_triangles = scene.collider_triangles;
  out.dt = scene.dt;
  out.material = scene.material;
  out.surroundings = scene.surroundings;
  out.authored = scene.authored;
  out.pieces = scene.pieces;
  out.pins = scene.pins;
  add(positions_at(scene, 0));
}

void Recorder::add(std::span<const Vec3> x) {
  Trajectory& out = run_.trajectory;
  const size_t frame = next_frame();
  Frame cloth = to_frame(x.first(surfaces_.cloth_vertices)), collider = to_frame(x.subspan(surfaces_.cloth_vertices));
  Report& report = run_.report;
  report.collider_yield.add(collider, scene_.commanded_collider_at(frame));
  if (!scene_.pin_target.empty()) report.pin_yield.add(cloth, scene_.pin_target.held_at(frame), out.pins);
  report.crossings.push_back(count_crossings(broad_phase_, joined(to_points(cloth), to_points(collider))).total());
  out.cloth.push_back(std::move(cloth));
  out.collider.push_back(std::move(collider));
  run_.is_cut_short = progress_ && !progress_(frame + 1, frames_) && frame + 1 < frames_;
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
  Trajectory& out = run_.trajectory;
  out.collider = out.collider.trimmed();
  out.pin_target = scene_.pin_target.slice(0, next_frame());
  if (run_.report.collider_yield.most > 0) {
    out.collider_target = scene_.commanded_collider();
    out.collider_target.resize(next_frame());
  }
  return std::move(run_);
}

}  // namespace muslin
