#include "muslin/physics/candidates.hpp"

#include <gtest/gtest.h>

#include "collision/brute_force.hpp"
#include "support/scenes.hpp"

namespace muslin {
namespace {

TEST(Candidates, HoldEveryActingPairThroughMovesLargeAndSmall) {
  constexpr double kReach = 0.02;
  Mesh layers = grid(7, 7, 1, 1);
  append(layers, placed(grid(6, 6, 1, 1), {0.03, 0.045, 0.02}));
  const Surfaces surfaces(layers, placed(grid(3, 3, 1, 1), {0.05, -0.03, 0}));
  const std::vector<Pair> all = every_pair(surfaces);
  BroadPhase broad_phase(surfaces);
  Candidates candidates(surfaces, broad_phase, kReach);
  Points x = surfaces.rest;
  candidates.reset(x, 0, 1);
  Random random(1);
  size_t most = 0;
  for (int move = 0; move < 60; ++move) {
    Points end = x;
    for (Vec3& point : end) point += random.in_cube(random.chance(0.05) ? 0.04 : 0.002);
    candidates.look_toward(x, end);
    const double fraction = random.uniform(0, 1);
    for (size_t v = 0; v < x.size(); ++v) x[v] += fraction * (end[v] - x[v]);
    candidates.stop_at(x);
    broad_phase.pairs(end, surfaces.rest, 0);  // the guard shares it
    const auto acts = [&](const Pair& pair) {
      return closest_points(pair, x).distance() < contact_reach(pair, surfaces, kReach);
    };
    ASSERT_EQ(candidates.acting(x).size(), std::ranges::count_if(all, acts));
    most = std::max(most, candidates.acting(x).size());
  }
  EXPECT_GT(most, 50);
}

}  // namespace
}  // namespace muslin
