#include <gtest/gtest.h>
#include <hwy/targets.h>

#include <set>

#include "collision/brute_force.hpp"
#include "muslin/collision/ccd.hpp"
#include "support/scenes.hpp"

namespace muslin {
namespace {

using Key = std::pair<PairKind, std::array<int, 4>>;

Key key_of(Pair pair) {
  auto& v = pair.vertices;
  if (pair.kind == PairKind::edge_edge && Edge{v[2], v[3]} < Edge{v[0], v[1]}) v = {v[2], v[3], v[0], v[1]};
  return {pair.kind, v};
}

std::set<Key> keys_of(const std::vector<Pair>& pairs) {
  std::set<Key> keys;
  for (const Pair& pair : pairs) EXPECT_TRUE(keys.insert(key_of(pair)).second) << "a pair came twice";
  return keys;
}

// Two crumpled sheets that cut through each other, under each instruction set that this processor has.
class BroadPhaseTest : public testing::TestWithParam<int64_t> {
 protected:
  void SetUp() override { hwy::SetSupportedTargetsForTest(GetParam()); }
  void TearDown() override { hwy::SetSupportedTargetsForTest(0); }

  Random random_{3};
  Surfaces surfaces_{placed(grid(12, 12, 1, 1), {300, 0, 0}), placed(grid(8, 8, 1, 1), {300, 0, 0}, 0.3)};
  BroadPhase broad_phase_{surfaces_};
  Points start_ = shaken(surfaces_.rest, 0.07, random_);
  Points end_ = shaken(start_, 0.05, random_);
};

TEST_P(BroadPhaseTest, FindsEveryPairThatComesWithinTheMargin) {
  const double margin = 0.01;
  const std::vector<Pair> all = every_pair(surfaces_);
  for (int move = 0; move < 2; ++move) {
    const std::set<Key> found = keys_of(broad_phase_.pairs(start_, end_, margin));
    size_t near = 0;
    for (const Pair& pair : all) {
      if (!first_impact(pair, start_, end_, {0.9 * margin, margin})) continue;
      ++near;
      EXPECT_TRUE(found.contains(key_of(pair)));
    }
    EXPECT_GT(near, 500);
    EXPECT_LT(found.size(), 4 * near);
    start_ = std::exchange(end_, shaken(end_, 0.05, random_));
  }
}

TEST_P(BroadPhaseTest, ALocalSearchGivesThePairsThatHoldItsVertices) {
  broad_phase_.pairs(start_, end_, 0.01);
  const std::vector<int> moved{5, 70, 71, 170};
  for (const int v : moved) end_[v] += random_.in_cube(0.2);
  const std::set<Key> local = keys_of(broad_phase_.pairs_around(moved, start_, end_, 0.01));
  std::vector<Pair> expected = BroadPhase(surfaces_).pairs(start_, end_, 0.01);
  std::erase_if(expected,
                [&](const Pair& p) { return std::ranges::find_first_of(p.vertices, moved) == p.vertices.end(); });
  EXPECT_GT(expected.size(), 20);
  EXPECT_EQ(local, keys_of(expected));
}

TEST_P(BroadPhaseTest, GivesUpOnlyPastItsLimit) {
  const std::vector<Pair> pairs = broad_phase_.pairs(start_, end_, 0.01);
  EXPECT_EQ(broad_phase_.pairs_up_to(pairs.size(), start_, end_, 0.01), pairs);
  EXPECT_FALSE(broad_phase_.pairs_up_to(pairs.size() - 1, start_, end_, 0.01));
}

TEST_P(BroadPhaseTest, CountsCrossingsAsBruteForceDoes) {
  const Crossings crossings = count_crossings(broad_phase_, end_);
  EXPECT_GT(crossings.self, 0);
  EXPECT_GT(crossings.collider, 0);
  EXPECT_EQ(crossings.total(), crossings_by_brute_force(surfaces_, end_));
}

INSTANTIATE_TEST_SUITE_P(Targets, BroadPhaseTest, testing::ValuesIn(hwy::SupportedAndGeneratedTargets()));

TEST(Crossings, ATiltedFlatSheetHasNoneAndTouchingCounts) {
  const Mesh sheet = placed(grid(20, 20, 1, 1), {0.3, 0.2, 0.1}, 0.7, Vec3(1, 2, 3).normalized());
  const Surfaces alone(sheet, {});
  BroadPhase broad_phase(alone);
  EXPECT_EQ(count_crossings(broad_phase, alone.rest).total(), 0);

  const Surfaces touching(placed(grid(4, 4, 1, 1), {0.01, 1, 0.02}), pyramid(1, 1));
  BroadPhase other(touching);
  EXPECT_GT(count_crossings(other, touching.rest).collider, 0);
}

}  // namespace
}  // namespace muslin
