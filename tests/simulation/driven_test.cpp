// Moving colliders, pins and pieces, in both engines.
#include "muslin/mesh/floor.hpp"
#include "muslin/physics/cloth.hpp"
#include "muslin/simulation/prepare.hpp"
#include "muslin/simulation/scene.hpp"
#include "muslin/simulation/simulate.hpp"
#include "support/files.hpp"
#include "support/scenes.hpp"

namespace muslin {
namespace {

class EitherEngine : public testing::TestWithParam<Engine> {
 protected:
  static muslin::Run run(const Trajectory& scene, size_t frames) {
    muslin::Run result = simulate(scene, frames, {.engine = GetParam()});
    EXPECT_EQ(result.report.total_crossings(), 0);
    EXPECT_EQ(result.report.unconverged_steps, 0);
    return result;
  }
};

INSTANTIATE_TEST_SUITE_P(, EitherEngine, testing::Values(Engine::neural, Engine::ipc));

template <class PoseAt>
void animate(Trajectory& scene, int frames, const PoseAt& pose_at) {
  scene.collider = {};
  for (int frame = 0; frame < frames; ++frame) scene.collider.push_back(to_frame(pose_at(frame * scene.dt).vertices));
}

Vec3 centre(const Frame& frame, size_t first = 0, size_t count = std::dynamic_extent) {
  return bounds(std::span<const Vec3>(to_points(frame)).subspan(first, count)).center();
}

Mesh patch(double z = 0) { return placed(grid(10, 10, 0.25, 0.25), {0, 1.8e-3, z}); }

// A belt that speeds up at 2 m/s^2 carries cloth whose mu g is more, and leaves the other behind with just its own.
TEST_P(EitherEngine, FrictionCarriesEachPieceAsItsOwnMaterialAllows) {
  const Mesh belt = floor_mesh({0, 0, 2}, 8);
  Trajectory scene = dressed(standing(belt), std::array{Piece{patch()}, Piece{patch(0.5)}});
  scene.material["friction"] = {0.6, 0.1};
  scene.dt = 0.05;
  animate(scene, 21, [&](double time) { return placed(belt, {time * time, 0, 0}); });
  ASSERT_EQ(recorded_frames(scene), 61);
  std::vector<Options> settings{{.engine = GetParam()}};
  if (GetParam() == Engine::neural) settings.push_back({.model = std::nullopt});
  for (const Options& options : settings) {
    const Trajectory out = simulate(scene, 61, options).trajectory;
    EXPECT_EQ(out.collider.back(), scene.collider.back());
    EXPECT_NEAR(centre(out.cloth.back(), 0, 100).x(), 1, 0.05);
    EXPECT_NEAR(centre(out.cloth.back(), 100).x(), 0.1 * 9.8 / 2, 0.02);
  }
}

TEST(NeuralEngine, ASheetOfAnyFinenessSlidesAsCoulombSays) {
  const double slope = 0.56, steps = 60;
  for (const auto& [side, friction] : {std::pair(24, 0.2), std::pair(24, 0.4), std::pair(70, 0.4)}) {
    const Mesh sheet = placed(placed(grid(side, side, 0.9, 0.9), {0, 0.002, 0}), Vec3::Zero(), slope);
    Trajectory scene = static_scene(sheet, placed(grid(2, 2, 8, 8), Vec3::Zero(), slope));
    scene.material["friction"] = {friction};
    const Track frames = simulate(scene, 61).trajectory.cloth;
    const double expected = 9.8 * (std::sin(slope) - friction * std::cos(slope)) * (steps + 1) / (2 * steps);
    EXPECT_NEAR((centre(frames.back()) - centre(frames.front())).norm(), expected, 0.06 * expected) << side;
  }
}

constexpr int kGripped = 75;

// Two upright pads, which close on a strip, lift it, and may let go.
Trajectory gripped_strip(double gap) {
  const auto pads = [&](double time) {
    const double half = time < 1 ? std::max(gap / 2, 0.004 - 0.2 * time) : 0.02;
    const double height = 0.12 + 0.5 * std::pow(std::clamp(time, 0.1, 0.6) - 0.1, 2);
    Mesh both = placed(grid(3, 3, 0.05, 0.05), {half, height, 0.003}, M_PI / 2);
    append(both, placed(grid(3, 3, 0.05, 0.05), {-half, height, 0.003}, M_PI / 2));
    return both;
  };
  Trajectory scene = static_scene(placed(grid(20, 8, 0.4, 0.15), Vec3::Zero(), M_PI / 2), pads(0));
  animate(scene, 80, pads);
  return scene;
}

TEST_P(EitherEngine, AGripHoldsByFrictionOnlyWhileItSqueezes) {
  const muslin::Run tight = run(gripped_strip(-0.004), 80);
  const auto rise = [&](int frame) {
    return (tight.trajectory.cloth[frame][kGripped] - tight.trajectory.cloth[0][kGripped]).y();
  };
  EXPECT_NEAR(rise(59), 0.125, 0.005);
  EXPECT_LT(rise(79), -0.1);
  const Yielding& yield = tight.report.collider_yield;
  // The pads share the overlap and the contacts' gaps between them, though not evenly at every vertex.
  double across = 0, farthest = 0;
  for (size_t v = 0; v < 18; ++v) {
    const Eigen::Vector3f offset = tight.trajectory.collider[50][v] - tight.trajectory.collider_target[50][v];
    across += std::abs(offset.x()) / 18;
    farthest = std::max<double>(farthest, offset.norm());
  }
  EXPECT_NEAR(across, 0.003, 0.001);
  EXPECT_NEAR(yield.by_frame[50], farthest, 1e-6);
  EXPECT_LT(yield.most, 0.01);
  EXPECT_NEAR(yield.place.y(), 0.18, 0.1);
  EXPECT_EQ(yield.by_frame.back(), 0);
  EXPECT_EQ(tight.trajectory.collider_target, gripped_strip(-0.004).collider);

  const muslin::Run loose = run(gripped_strip(0.006), 30);
  EXPECT_LT(centre(loose.trajectory.cloth.back()).y(), -0.5);
  EXPECT_EQ(loose.report.collider_yield.most, 0);
}

TEST_P(EitherEngine, AReplayFromMidGripKeepsHold) {
  const Trajectory whole = run(gripped_strip(-0.004), 50).trajectory;
  const Trajectory replay = run(excerpt(whole, 25, 25), 25).trajectory;
  EXPECT_LT((replay.cloth.back()[kGripped] - whole.cloth.back()[kGripped]).norm(), 0.003);
}

TEST_P(EitherEngine, PinsFollowTheirTargetsAndYieldToTheFloor) {
  Trajectory scene = static_scene(placed(grid(12, 12, 0.3, 0.3), {0, 0.2, 0}), {}, {.floor = 0});
  scene.pins = {0, 11};
  for (int frame = 0; frame < 70; ++frame) {
    const Eigen::Vector3f down(0, -0.01F * static_cast<float>(30 - std::abs(30 - frame)), 0);
    scene.pin_target.push_back({scene.cloth[0][0] + down, scene.cloth[0][11] + down});
  }
  const muslin::Run result = run(scene, 70);
  for (const int frame : {10, 18, 45, 69}) EXPECT_EQ(result.trajectory.cloth[frame][11], scene.pin_target[frame][1]);
  EXPECT_NEAR(result.report.pin_yield.most, 0.1, 0.003);
  EXPECT_EQ(result.report.pin_yield.frame, 30);
  EXPECT_EQ(result.report.collider_yield.most, 0);
  EXPECT_LT(Cloth(scene.rest, Material()).mean_strain(to_points(result.trajectory.cloth[30])), 0.02);
}

TEST_P(EitherEngine, AttachedPinsTurnWithTheColliderWhileFixedOnesStay) {
  const Mesh post = placed(pyramid(0.05, 0.2), {-0.25, 0, 0});
  const auto turned = [](const Mesh& mesh, double time) {
    return placed(mesh, {0, 0.1 * time, 0}, time, Vec3::UnitX());
  };
  Trajectory scene = static_scene(placed(grid(11, 11, 0.3, 0.3), {0, 0.1, 0}), post);
  animate(scene, 21, [&](double time) { return turned(post, time); });
  scene.attached = {55};
  scene.pins = {65};
  const Trajectory out = run(scene, 21).trajectory;
  EXPECT_LT((to_points(out.cloth[20])[55] - turned(scene.rest, 1.0 / 3).vertices[55]).norm(), 1e-6);
  EXPECT_EQ(out.cloth[20][65], scene.cloth[0][65]);
  EXPECT_LT(out.cloth[20][0].y(), 0);
}

TEST_P(EitherEngine, LayersStartFreedAndStayInOrder) {
  const Mesh lower = placed(grid(14, 14, 0.4, 0.4), {0, 0.004, 0}, 0.03);
  const muslin::Run result =
      run(dressed(standing({}), std::array{Piece{lower}, Piece{placed(patch(), {0.003, 0.03, 0})}}, {.floor = 0}), 30);
  EXPECT_GT(result.report.start.found.collider, 0);
  EXPECT_NEAR(result.report.start.farthest_move_m, 0.003, 0.001);
  EXPECT_GT(bounds(to_points(result.trajectory.cloth[0])).min().y(), 0);
  EXPECT_EQ(result.trajectory.rest.vertices[0], to_points(to_frame(lower.vertices))[0]);
  EXPECT_GT(centre(result.trajectory.cloth.back(), 196).y(), centre(result.trajectory.cloth.back(), 0, 196).y());
}

TEST_P(EitherEngine, ClothShrinksToARestShapeThatIsSmaller) {
  const Piece piece{grid(10, 10, 0.33, 0.33), grid(10, 10, 0.3, 0.3).vertices};
  const Trajectory out = run(dressed(standing({}), std::array{piece}), 8).trajectory;
  EXPECT_LT(Cloth(out.rest, Material()).mean_strain(to_points(out.cloth.back())), 0.01);
  EXPECT_NEAR(bounds(to_points(out.cloth[0])).sizes().x(), 0.33, 1e-6);
}

TEST(Prepare, ResamplesLinearlyAndHoldsTheLastPose) {
  Trajectory scene = static_scene(patch(), floor_mesh(Vec3::Zero(), 1));
  scene.dt = 0.04;
  animate(scene, 4, [](double time) { return floor_mesh({time, 0, 0}, 1); });
  EXPECT_EQ(recorded_frames(scene), 8);
  const Trajectory fast = resampled(scene, 100);
  for (const int frame : {0, 1, 5, 7, 8, 50})
    EXPECT_NEAR(centre(fast.collider_at(frame)).x(), std::min(frame / 60.0, 0.12), 1e-6);
  scene.dt = 1e6;
  EXPECT_THAT([&] { recorded_frames(scene); }, FailsWith("seconds"));
}

}  // namespace
}  // namespace muslin
