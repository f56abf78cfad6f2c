#include "muslin/mesh/patches.hpp"

#include <gtest/gtest.h>

#include <numeric>

#include "muslin/mesh/disjoint_sets.hpp"
#include "muslin/mesh/subdivision.hpp"
#include "muslin/mesh/topology.hpp"
#include "support/scenes.hpp"

namespace muslin {
namespace {

double area_of(const SurfaceGraph& graph) { return std::reduce(graph.areas.begin(), graph.areas.end()); }

TEST(Patches, AreConnectedAndEvenAndNeverJoinLayers) {
  Mesh layers = grid(40, 40, 1, 1);
  append(layers, placed(grid(40, 40, 1, 1), {0, 1e-4, 0}));
  layers.vertices.emplace_back(9, 9, 9);
  const Patches patches(layers, 100);
  ASSERT_EQ(patches.size(), 100);
  EXPECT_EQ(patches.of_vertex.back(), -1);
  EXPECT_NEAR(area_of(patches.graph), 2, 1e-12);
  EXPECT_LT(std::ranges::max(patches.graph.areas), 2.5 * 2 / 100);

  DisjointSets joined(layers.vertices.size());
  for (const auto& [a, b] : unique_edges(layers.triangles)) {
    if (patches.of_vertex[a] == patches.of_vertex[b]) joined.join(a, b);
  }
  for (int v = 0; v < 3200; ++v) {
    EXPECT_EQ(joined.find(v), patches.vertices_of(patches.of_vertex[v])[0]);
    Vec3 blended = Vec3::Zero();
    for (int i = 0; i < 4; ++i)
      blended += patches.blends[v].weights[i] * patches.graph.places[patches.blends[v].patches[i]];
    EXPECT_NEAR(blended.y(), layers.vertices[v].y(), 1e-9);
    EXPECT_LT((blended - layers.vertices[v]).norm(), 0.15);
  }
}

TEST(Patches, AreTheVerticesOfASmallMeshAndOneForEachScrap) {
  EXPECT_EQ(Patches(grid(5, 5, 1, 1), 512).size(), 25);
  Mesh scraps;
  for (int i = 0; i < 9; ++i) append(scraps, placed(grid(2, 2, 1, 1), {0, 1.0 * i, 0}));
  EXPECT_EQ(Patches(scraps, 4).size(), 9);
}

TEST(Subdivision, KeepsTheSurfaceInEveryFrameAndItsFacesWellShaped) {
  Trajectory run;
  run.rest = grid(5, 5, 1, 1);
  const Eigen::Affine3d move =
      Eigen::Translation3d(1, 2, 3) * Eigen::AngleAxisd(1, Vec3::UnitX()) * Eigen::Scaling(2.0);
  Mesh moved = run.rest;
  transform(moved, move);
  run.cloth = {to_frame(moved.vertices)};
  const Trajectory fine = subdivided(run, 300);
  ASSERT_EQ(fine.cloth[0].size(), 300);
  EXPECT_EQ(fine.rest.vertices[24], run.rest.vertices[24]);
  EXPECT_NEAR(area_of(fine.rest), 1, 1e-12);
  // A disc, with no crack.
  EXPECT_EQ(300 - unique_edges(fine.rest.triangles).size() + fine.rest.triangles.size(), 1);
  for (const Triangle& face : fine.rest.triangles) EXPECT_GT(area_normal(fine.rest.vertices, face).y(), 1.0 / 1025);
  for (size_t v = 0; v < 300; ++v)
    EXPECT_LT((move * fine.rest.vertices[v] - fine.cloth[0][v].cast<double>()).norm(), 1e-5);
}

}  // namespace
}  // namespace muslin
