#include "muslin/simulation/paper_rollout.hpp"

#include "muslin/mesh/error.hpp"
#include "muslin/network/inference.hpp"
#include "muslin/simulation/simulator.hpp"

namespace muslin {

Run roll_out_paper_model(const Trajectory& scene, size_t frames, Options options, const Progress& progress) {
  const auto block = static_cast<size_t>(options.model->config().block);
  const auto context = static_cast<size_t>(options.model->config().context());
  if (scene.cloth.size() < block) {
    throw Error("the model starts from {} given frames of cloth, and the scene has {}", block, scene.cloth.size());
  }
  if (!scene.pins.empty()) throw Error("the scene has pins, and the paper's network knows of none");
  const Surfaces surfaces = surfaces_of(scene);
  BroadPhase broad_phase(surfaces);
  Guard guard(surfaces, broad_phase);
  Predictor predictor(*options.model, scene.rest, scene.collider_triangles, options.inference);
  options.model.reset();
  Recorder recorder(scene, surfaces, frames, progress);

  std::vector<PredictorFrame> given(block);
  Points x;
  for (size_t frame = 0; frame < block; ++frame) {
    given[frame].cloth = scene.cloth[frame];
    given[frame].cloth_displacement = to_frame(scene.displacement_at(frame));
    x = positions_at(scene, frame);
    if (frame > 0 && !recorder.done()) recorder.add(x);
  }
  if (options.guard) require_clean(surfaces, x);

  while (!recorder.done()) {
    Stopwatch watch;
    const size_t latest = given.size() - block;
    for (size_t i = 0; i < block; ++i) {
      const size_t frame = recorder.next_frame() + i;
      PredictorFrame& input = given[latest + i];
      input.collider = scene.commanded_collider_at(frame);
      input.collider_displacement = difference(input.collider, scene.commanded_collider_at(frame - 1));
    }
    const std::vector<Frame> predicted = predictor.predict(given);
    const double network_ms = watch.lap() / static_cast<double>(block);

    for (size_t i = 0; i < block && !recorder.done(); ++i) {
      watch.lap();
      StepReport step;
      Points next = joined(to_points(predicted[i]), to_points(given[latest + i].collider));
      if (options.guard) {
        step.guard = guard(x, next);
      } else if (!std::all_of(next.begin(), next.end(), [](const Vec3& p) { return p.allFinite(); })) {
        throw Error("the network gave NaN or infinity for frame {}", recorder.next_frame());
      }
      x = std::move(next);
      Frame cloth = to_frame(std::span(x).first(surfaces.cloth_vertices));
      Frame displacement = difference(cloth, given.back().cloth);
      given.push_back({std::move(cloth), std::move(displacement), {}, {}});
      step.stage_ms = {{"network", network_ms}, {"guard", watch.lap()}};
      recorder.add(x, step, network_ms + step.stage_ms["guard"]);
    }
    given.erase(given.begin(), given.end() - static_cast<ptrdiff_t>(std::min(context, given.size())));
  }
  return std::move(recorder).finish();
}

}  // namespace muslin
