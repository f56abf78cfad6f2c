#include "muslin/collision/ccd.hpp"
#include "muslin/io/npz.hpp"
#include "muslin/mesh/random.hpp"
#include "support/files.hpp"

namespace muslin {
namespace {

constexpr std::array kKinds{PairKind::vertex_face, PairKind::edge_edge};

Corners random_corners(Random& random) {
  return {random.in_cube(1), random.in_cube(1), random.in_cube(1), random.in_cube(1)};
}

Corners between(const Corners& start, const Corners& end, double time) {
  Corners now;
  for (int i = 0; i < 4; ++i) now[i] = start[i] + time * (end[i] - start[i]);
  return now;
}

double sampled_distance(PairKind kind, const Corners& x, int steps) {
  double least = std::numeric_limits<double>::infinity();
  for (int i = 0; i <= steps; ++i) {
    for (int j = 0; j <= (kind == PairKind::vertex_face ? steps - i : steps); ++j) {
      const double s = static_cast<double>(i) / steps;
      const double t = static_cast<double>(j) / steps;
      const Vec3 offset = kind == PairKind::vertex_face ? Vec3(x[0] - (1 - s - t) * x[1] - s * x[2] - t * x[3])
                                                        : Vec3((1 - s) * x[0] + s * x[1] - (1 - t) * x[2] - t * x[3]);
      least = std::min(least, offset.norm());
    }
  }
  return least;
}

TEST(Distance, IsReachedAndBeatsEverySampledPoint) {
  Random random(1);
  for (int trial = 0; trial < 400; ++trial) {
    const PairKind kind = kKinds[trial % 2];
    Corners x = random_corners(random);
    if (trial % 10 < 2) x[3] = x[2];                                                     // collapsed
    if (trial % 10 == 2) x[3] = 0.3 * x[1] + 0.7 * x[2];                                 // a face on a line
    if (trial % 10 == 3) x[3] = x[2] + 0.5 * (x[1] - x[0]);                              // parallel edges
    if (trial % 10 == 5) x[3] = x[2] + 0.5 * (x[1] - x[0]) + 1e-9 * random.direction();  // and nearly so
    const Closest closest = closest_points(kind, x);
    Vec3 offset = Vec3::Zero();
    std::array<double, 2> sums{};
    for (int i = 0; i < 4; ++i) {
      const bool first = i < first_size(kind);
      EXPECT_GE(closest.weights[i] * (first ? 1 : -1), -1e-12);
      sums[first ? 0 : 1] += closest.weights[i];
      offset += closest.weights[i] * x[i];
    }
    EXPECT_THAT(sums, testing::ElementsAre(testing::DoubleNear(1, 1e-12), testing::DoubleNear(-1, 1e-12)));
    EXPECT_LT((offset - closest.offset).norm(), 1e-9) << trial;
    EXPECT_LE(closest.distance(), sampled_distance(kind, x, 60) + 1e-9) << trial;
  }
}

TEST(Ccd, FindsWhenAFallingVertexMeetsAFace) {
  const Corners start{Vec3(0.2, 1, 0.2), Vec3(0, 0, 0), Vec3(1, 0, 0), Vec3(0, 0, 1)};
  Corners end = start;
  end[0].y() = -3;
  EXPECT_NEAR(first_impact(PairKind::vertex_face, start, end).value().time, 0.25, 1e-7);
  end[0].x() = 5;  // it now passes the face's plane beyond its rim
  EXPECT_FALSE(first_impact(PairKind::vertex_face, start, end));
}

TEST(Ccd, FindsMeetingsWithinOnePlane) {
  const Corners vertex_from{Vec3(-1, 0, 0.2), Vec3(0, 0, 0), Vec3(1, 0, 0), Vec3(0, 0, 1)};
  Corners vertex_to = vertex_from;
  vertex_to[0].x() = 3;
  EXPECT_NEAR(first_impact(PairKind::vertex_face, vertex_from, vertex_to).value().time, 0.25, 1e-7);

  const Corners parallel_from{Vec3(0, 1, 0), Vec3(1, 1, 0), Vec3(0.5, 0, 0), Vec3(2, 0, 0)};
  const Corners parallel_to{Vec3(0, -1, 0), Vec3(1, -1, 0), Vec3(0.5, 0, 0), Vec3(2, 0, 0)};
  EXPECT_NEAR(first_impact(PairKind::edge_edge, parallel_from, parallel_to).value().time, 0.5, 1e-7);
}

TEST(Ccd, KeepsItsClearanceAndStopsWithinIt) {
  Random random(2);
  const Clearance clearance{0.02, 0.04};
  int impacts = 0;
  for (int trial = 0; trial < 1000; ++trial) {
    const PairKind kind = kKinds[trial % 2];
    const Corners start = random_corners(random);
    const Corners end = random_corners(random);
    if (closest_points(kind, start).distance() < clearance.stop) continue;
    const auto impact = first_impact(kind, start, end, clearance);
    for (int step = 0; step <= 200; ++step) {
      const double time = (impact ? impact->time : 1) * step / 200;
      ASSERT_GE(closest_points(kind, between(start, end, time)).distance(), clearance.keep) << trial;
    }
    if (!impact) continue;
    ++impacts;
    EXPECT_LE(closest_points(kind, between(start, end, impact->time)).distance(), clearance.stop + 1e-12);
  }
  EXPECT_GT(impacts, 100);
}

TEST(Ccd, MissesNoneOfThePublishedCollisions) {
  if (!std::filesystem::exists(shared_asset("ccd"))) GTEST_SKIP() << "the shared assets are absent";
  int collisions = 0;
  int false_alarms = 0;
  for (const PairKind kind : kKinds) {
    const NpzReader file(shared_asset(kind == PairKind::vertex_face ? "ccd/vertex_face.npz" : "ccd/edge_edge.npz"));
    const auto points = file.read<double>("points");
    const auto collides = file.read<uint8_t>("collides");
    for (size_t query = 0; query < collides.size(); ++query) {
      std::array<Corners, 2> x;
      for (size_t i = 0; i < 8; ++i) x[i / 4][i % 4] = Vec3(&points[24 * query + 3 * i]);
      const bool found = first_impact(kind, x[0], x[1]).has_value();
      EXPECT_TRUE(found || collides[query] == 0) << query;
      collisions += collides[query];
      false_alarms += static_cast<int>(found && collides[query] == 0);
    }
  }
  EXPECT_EQ(collisions, 435);
  EXPECT_LT(false_alarms, 400);
}

}  // namespace
}  // namespace muslin
