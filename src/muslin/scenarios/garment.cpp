// A T-shirt or a skirt on a mannequin that walks, runs, dances or jumps.
#include "muslin/scenarios/people/clothes.hpp"
#include "muslin/scenarios/people/fitting.hpp"
#include "muslin/scenarios/people/motions.hpp"
#include "muslin/scenarios/scenario.hpp"
#include "muslin/simulation/prepare.hpp"

namespace muslin {
namespace {

constexpr double kStartsMoving = 0.1;  // s; the garment has settled on the shoulders by then
constexpr double kFullyMoving = 0.9;
constexpr double kFarthestSlip = 0.2;  // m

Trajectory scene_of(Outfit outfit, const Motion& motion, double cell, int frames) {
  const Mannequin body(outfit.build);
  Mesh skin = body.mesh(cell);
  std::vector<std::pair<Posture, double>> postures;
  for (int frame = 0; frame < frames; ++frame) {
    const double time = frame * kFrameTime;
    postures.emplace_back(motion(time), ramp(time, kStartsMoving, kFullyMoving));
  }
  Trajectory scene =
      scene_on_floor(std::move(outfit.garment), std::move(skin.triangles), body.animate(skin.vertices, postures));
  scene.attached = std::move(outfit.waistband);
  return scene;
}

Trajectory scene(const SceneRequest& request, Random& random) {
  const Build build = Build::random(random);
  const Motion motion = std::array{walking, running, dancing, jumping}[random.integer(0, 3)](random);
  const double cell = random.uniform(0.032, 0.036);
  if (request.mesh != nullptr) return scene_of(fitted(*request.mesh, build), motion, cell, request.frames);
  const auto garment = random.chance(0.5) ? t_shirt : skirt;
  return scene_of({build, garment(Mannequin(build), request.vertices, random)}, motion, cell, request.frames);
}

Trajectory demo() {
  Random random(1);
  const SceneRequest request;
  const Motion motion = dancing(random);
  return scene_of({{}, skirt(Mannequin({}), request.vertices, random)}, motion, 0.032, request.frames);
}

std::optional<std::string> fault(const Trajectory& run) {
  const auto below_crown = [&](size_t frame) {
    return bounds(to_points(run.collider_at(frame))).max().y() - bounds(to_points(run.cloth[frame])).max().y();
  };
  // Raised hands stand above the crown, so the least over the last second counts.
  double slip = std::numeric_limits<double>::infinity();
  for (size_t frame = run.cloth.size() - std::min<size_t>(60, run.cloth.size()); frame < run.cloth.size(); ++frame)
    slip = std::min(slip, below_crown(frame) - below_crown(0));
  if (slip > kFarthestSlip) return "the garment slid off";
  return std::nullopt;
}

}  // namespace

const Scenario kGarment{
    "garment", "sims_garment_anim_all", "garments", kFewestGarmentVertices, {1000, 3600}, scene, demo, fault};

}  // namespace muslin
