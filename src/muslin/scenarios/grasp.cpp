// A two-finger gripper picks a garment up from the floor, lifts it, swings it and lets go.
#include <complex>
#include <numbers>

#include "muslin/scenarios/people/clothes.hpp"
#include "muslin/scenarios/scenario.hpp"
#include "muslin/scenarios/shapes.hpp"
#include "muslin/simulation/prepare.hpp"
#include "muslin/simulation/setup.hpp"
#include "muslin/simulation/simulate.hpp"

namespace muslin {
namespace {

using std::numbers::pi;

constexpr int kFallingFrames = 40;
const Vec3 kFinger(0.014, 0.1, 0.036);  // m
constexpr double kOpening = 0.11;       // m between the fingers
constexpr double kTipHeight = 0.008;    // m above the floor, as they close
constexpr double kFoldReach = 0.06;     // m

// When each stage ends, s.
constexpr double kDown = 0.4, kClosed = 0.85, kLifted = 1.8, kSwung = 3.1, kOpened = 3.3;

// Its fingertips are at y = 0, and close along x. Closed, they touch, so whatever they hold makes them yield.
Mesh gripper(double gap) {
  Mesh mesh = moved(box({kOpening + 3 * kFinger.x(), 0.035, 0.055}, 3), {0, kFinger.y() + 0.012, 0});
  append(mesh, rod({0, kFinger.y() + 0.02, 0}, {0, kFinger.y() + 0.16, 0}, 0.026, 0.026, 12, 3));
  for (const double side : {-1, 1})
    append(mesh, moved(box(kFinger, 4), {side * (gap + kFinger.x()) / 2, kFinger.y() / 2, 0}));
  return mesh;
}

Mesh garment_for(const SceneRequest& request, Random& random) {
  const double size = random.uniform(0.6, 0.9);
  if (request.mesh != nullptr) {
    return stretched(*request.mesh, Vec3::Constant(size / bounds(request.mesh->vertices).sizes().maxCoeff()));
  }
  const Mannequin body(Build::random(random));
  return (random.chance(0.6) ? t_shirt : skirt)(body, request.vertices, random);
}

// Tips the garment onto its back and lets it fall.
Trajectory fallen(Mesh garment, const Material& material, Random& random) {
  const double tilt = random.uniform(1.1, 1.6);
  const double roll = random.uniform(-0.4, 0.4);
  garment = turned(turned(std::move(garment), roll, Vec3::UnitY()), -tilt, Vec3::UnitX());
  garment = moved(stood_on_origin(turned(garment, random.uniform(0, 2 * pi), Vec3::UnitY())), {0, 0.01, 0});
  Trajectory scene = scene_on_floor(std::move(garment), {}, {Frame()});
  set_materials(scene, {&material, 1});
  return simulate(std::move(scene), kFallingFrames, {.engine = Engine::ipc, .model = std::nullopt}).trajectory;
}

// On the floor under one of the highest folds, with x across it.
Eigen::Affine3d grasping_place(const Points& cloth, Random& random) {
  Vec3 top = cloth[0];
  for (int draw = 0; draw < 60; ++draw) {
    const Vec3& point = cloth[random.integer(0, static_cast<int>(cloth.size()) - 1)];
    if (point.y() > top.y()) top = point;
  }
  // Squaring a direction, as a complex number, makes opposite ones agree.
  std::complex<double> along_twice;
  for (const Vec3& point : cloth) {
    const std::complex<double> offset(point.z() - top.z(), point.x() - top.x());
    if (std::abs(offset) < kFoldReach && point.y() > 0.6 * top.y()) along_twice += offset * offset;
  }
  return Eigen::Affine3d(Eigen::Translation3d(top.x(), 0, top.z()) *
                         Eigen::AngleAxisd(std::arg(along_twice) / 2, Vec3::UnitY()));
}

Trajectory scene(const SceneRequest& request, Random& random) {
  const double height = random.uniform(0.45, 0.85);
  const double swing = random.uniform(0.1, 0.25);  // m either way
  const double swing_rate = random.uniform(0.7, 1.1);
  const double heading = random.uniform(0, 2 * pi);
  const double twist = random.uniform(-1.5, 1.5);
  const Trajectory fall = fallen(garment_for(request, random), request.material, random);
  const Points lying = to_points(fall.cloth.back());
  const Eigen::Affine3d place = grasping_place(lying, random);
  const double above = bounds(lying).max().y() + 0.04;

  Track poses;
  for (int frame = 0; frame < request.frames; ++frame) {
    const double time = frame * kFrameTime;
    const double y = std::lerp(above, kTipHeight, ramp(time, 0, kDown)) + height * ramp(time, kClosed, kLifted);
    const double swinging = ramp(time, kLifted - 0.3, kLifted + 0.3) - ramp(time, kSwung - 0.2, kOpened + 0.3);
    const double aside = swing * swinging * std::sin(2 * pi * swing_rate * (time - kLifted));
    Mesh hand = gripper(kOpening * (1 - ramp(time, kDown, kClosed) + ramp(time, kSwung, kOpened)));
    transform(hand, place * Eigen::Translation3d(aside * std::cos(heading), y, aside * std::sin(heading)) *
                        Eigen::AngleAxisd(twist * ramp(time, kLifted, kSwung), Vec3::UnitY()));
    poses.push_back(to_frame(hand.vertices));
  }
  Trajectory scene = scene_on_floor(fall.rest, gripper(0).triangles, std::move(poses));
  scene.cloth.set_front(fall.cloth.back());
  return scene;
}

Trajectory demo() {
  Random random(1);
  return scene({}, random);
}

std::optional<std::string> fault(const Trajectory& run) {
  // The fingertips are the lowest of the collider but for the floor, which comes last.
  const auto is_held = [&](size_t frame) {
    const Points collider = to_points(run.collider_at(frame));
    const double tips = bounds(std::span(collider).first(collider.size() - 4)).min().y();
    return bounds(to_points(run.cloth[frame])).max().y() > tips - 0.02;
  };
  const size_t last = run.cloth.size() - 1;
  if (!is_held(std::min(last, static_cast<size_t>(kSwung / kFrameTime)))) return "the gripper lost the garment";
  if (last >= (kOpened + 0.5) / kFrameTime && is_held(last)) return "the garment stayed on the open gripper";
  return std::nullopt;
}

}  // namespace

const Scenario kGrasp{"grasp", "sims_grasp_all_case1", "garments", kFewestGarmentVertices, {1000, 4000}, scene, demo,
                      fault};

}  // namespace muslin
