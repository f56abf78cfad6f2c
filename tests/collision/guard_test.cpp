#include "muslin/collision/guard.hpp"

#include <gtest/gtest.h>

#include "collision/brute_force.hpp"
#include "muslin/mesh/floor.hpp"
#include "muslin/mesh/trajectory.hpp"
#include "support/scenes.hpp"

namespace muslin {
namespace {

struct Guarded {
  Guarded(const Mesh& cloth, const Mesh& collider) : surfaces(cloth, collider), x(surfaces.rest) {}

  // Also checks that the result is clean once saved, and that a path of one leg is clear.
  GuardReport move_to(Points proposal) {
    const GuardReport report = guard(x, proposal);
    EXPECT_EQ(count_crossings(broad_phase, to_points(to_frame(proposal))).total(), 0);
    if (report.legs == 1) {
      const auto meets = [&](const Pair& pair) { return first_impact(pair, x, proposal, {}).has_value(); };
      EXPECT_EQ(std::ranges::count_if(pairs, meets), 0);
    }
    x = std::move(proposal);
    return report;
  }

  Points shifted(int first, int end, const Vec3& by) const {
    Points moved = x;
    for (int v = first; v < end; ++v) moved[v] += by;
    return moved;
  }

  Surfaces surfaces;
  BroadPhase broad_phase{surfaces};
  Guard guard{surfaces, broad_phase};
  std::vector<Pair> pairs = every_pair(surfaces);
  Points x;
};

TEST(Guard, LeavesAClearMoveAlone) {
  Guarded scene(placed(grid(8, 8, 1, 1), {0, 1, 0}), pyramid(0.2, 0.5));
  const Points proposal = scene.shifted(0, 64, {0.1, -0.3, 0});
  scene.move_to(proposal);
  EXPECT_EQ(scene.x, proposal);
}

TEST(Guard, StopsClothOnASpikeWhileTheRestFalls) {
  Guarded scene(placed(grid(12, 12, 1, 1), {0.01, 0.55, 0.02}), pyramid(0.01, 0.5));
  const Points proposal = scene.shifted(0, 144, {0, -0.2, 0});
  scene.move_to(proposal);
  int held = 0;
  for (int v = 0; v < 144; ++v) {
    if (scene.x[v] == proposal[v]) continue;
    ++held;
    EXPECT_LT(std::hypot(proposal[v].x(), proposal[v].z()), 0.2);
  }
  EXPECT_GT(held, 0);
}

TEST(Guard, LetsClothSlideAlongWhatStopsIt) {
  Guarded scene(placed(grid(6, 6, 1, 1), {0, 0.01, 0}), floor_mesh(Vec3::Zero(), 10));
  const Points proposal = scene.shifted(0, 36, {0.3, -0.02, 0});
  scene.move_to(proposal);
  for (int v = 0; v < 36; ++v) {
    EXPECT_NEAR(scene.x[v].x(), proposal[v].x(), 2e-3);
    EXPECT_GT(scene.x[v].y(), 0);
  }
}

TEST(Guard, CleansNoiseOfAnySizeAnywhere) {
  for (const double offset : {0.0, 500.0}) {
    Random random(4);
    const Vec3 far(offset, 0, -offset);
    Guarded scene(placed(grid(9, 9, 1, 1), far + Vec3(0, 0.3, 0)), placed(pyramid(0.4, 0.25), far));
    for (const double noise : {0.02, 0.1, 0.1, 0.5, 3.0, 0.1, 1e3}) {
      Points proposal = shaken(scene.x, noise, random);
      std::copy(scene.x.begin() + 81, scene.x.end(), proposal.begin() + 81);
      const Points before = scene.x;
      scene.move_to(proposal);
      EXPECT_NE(scene.x, before);
    }
  }
}

TEST(Guard, HoldsAVertexThatIsProposedAtNan) {
  Guarded scene(grid(5, 5, 1, 1), {});
  Points proposal = scene.shifted(0, 25, {0, 0.01, 0});
  proposal[7].x() = std::nan("");
  proposal[8].y() = std::numeric_limits<double>::infinity();
  scene.move_to(proposal);
  EXPECT_EQ(scene.x[7], scene.surfaces.rest[7]);
  EXPECT_EQ(scene.x[8], scene.surfaces.rest[8]);
  EXPECT_EQ(scene.x[9], proposal[9]);
}

TEST(Guard, AColliderPushesLayersAheadOfItAndReachesItsPose) {
  Mesh layers = grid(8, 8, 1, 1);
  append(layers, placed(grid(7, 7, 1, 1), {0.01, 0.05, 0.02}));
  Guarded scene(layers, placed(grid(2, 2, 3, 3), {0, -0.1, 0}));
  const Points proposal = scene.shifted(113, 117, {0, 5, 0});
  EXPECT_EQ(scene.move_to(proposal).collider_yield_m, 0);
  for (int v = 0; v < 113; ++v) EXPECT_NEAR(scene.x[v].y(), 4.95, 0.05);
  for (int v = 113; v < 117; ++v) EXPECT_EQ(scene.x[v], proposal[v]);
}

TEST(Guard, AColliderThatPinchesYieldsAndSaysHowFar) {
  Mesh jaws = placed(grid(2, 2, 0.5, 0.5), {0.01, 0.1, 0.02});
  append(jaws, floor_mesh({0, -0.02, 0}, 4));
  Guarded scene(grid(8, 8, 1, 1), jaws);
  const GuardReport report = scene.move_to(scene.shifted(64, 68, {0, -0.2, 0}));
  EXPECT_NEAR(report.collider_yield_m, 0.09, 0.011);
  for (int v = 68; v < 72; ++v) EXPECT_EQ(scene.x[v], scene.surfaces.rest[v]);
}

}  // namespace
}  // namespace muslin
