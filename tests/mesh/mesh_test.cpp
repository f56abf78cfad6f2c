#include "muslin/mesh/mesh.hpp"

#include <gmock/gmock.h>

#include "muslin/mesh/floor.hpp"
#include "muslin/mesh/random.hpp"
#include "muslin/mesh/topology.hpp"
#include "muslin/mesh/trajectory.hpp"

namespace muslin {
namespace {

using testing::ElementsAre;

Vec3 vector_area(const Mesh& mesh) {
  Vec3 sum = Vec3::Zero();
  for (const Triangle& triangle : mesh.triangles) sum += area_normal(mesh.vertices, triangle) / 2;
  return sum;
}

TEST(Mesh, GridCoversItsRectangleFacingUp) {
  const Mesh sheet = grid(5, 3, 2, 0.5);
  EXPECT_EQ(sheet.vertices.size(), 15);
  EXPECT_TRUE(vector_area(sheet).isApprox(Vec3(0, 1, 0)));
  EXPECT_EQ(bounds(sheet.vertices).min(), Vec3(-1, 0, -0.25));
  EXPECT_EQ(sheet.uv[4], Vec2(1, 0));
}

TEST(Mesh, FloorIsTwoTrianglesFacingUp) {
  const Mesh floor = floor_mesh({1, 2, 3}, 4);
  EXPECT_EQ(floor.triangles.size(), 2);
  EXPECT_EQ(vector_area(floor), Vec3(0, 16, 0));
  EXPECT_EQ(bounds(floor.vertices).center(), Vec3(1, 2, 3));
}

TEST(Mesh, VertexNormalsWeighFacesByArea) {
  const Points points{{0, 0, 0}, {1, 0, 0}, {0, 4, 0}, {0, 0, 3}, {9, 9, 9}};
  const Points normals = vertex_normals(points, {{0, 1, 2}, {0, 3, 1}});
  EXPECT_TRUE(normals[0].isApprox(Vec3(0, 0.6, 0.8)));
  EXPECT_EQ(normals[4], Vec3(0, 0, 0));
}

TEST(Mesh, AppendShiftsIndicesAndKeepsUvsOnlyIfEveryPartHasThem) {
  Mesh mesh = grid(2, 2, 1, 1);
  append(mesh, {{{0, 0, 0}, {1, 0, 0}, {0, 1, 0}}, {{0, 1, 2}}, {{0, 0}, {1, 0}, {0, 1}}});
  EXPECT_EQ(mesh.triangles.back(), (Triangle{4, 5, 6}));
  EXPECT_EQ(mesh.uv.size(), 7);
  append(mesh, floor_mesh(Vec3::Zero(), 1));
  EXPECT_TRUE(mesh.uv.empty());
}

TEST(Topology, GridObeysEulersFormula) {
  const Mesh sheet = grid(7, 5, 1, 1);
  const size_t edges = sheet.vertices.size() + sheet.triangles.size() - 1;
  constexpr size_t kBorderEdges = 20;
  EXPECT_EQ(unique_edges(sheet.triangles).size(), edges);
  EXPECT_EQ(hinges(sheet.triangles).size(), edges - kBorderEdges);
}

TEST(Topology, HingesLinkEveryFaceOfAFanAndIgnoreDuplicates) {
  EXPECT_THAT(hinges({{0, 1, 2}, {1, 0, 3}, {0, 1, 4}}), ElementsAre(Hinge{0, 1, 2, 3}, Hinge{0, 1, 3, 4}));
  EXPECT_TRUE(hinges({{0, 1, 2}, {2, 1, 0}}).empty());
}

TEST(Topology, AdjacencyListsNeighboursInOrder) {
  const Adjacency adjacency(5, unique_edges({{3, 1, 0}, {1, 3, 2}}));
  EXPECT_EQ(std::vector(adjacency.of(1).begin(), adjacency.of(1).end()), (std::vector{0, 2, 3}));
  EXPECT_TRUE(adjacency.of(4).empty());
}

TEST(Trajectory, LastColliderPoseHoldsAndDisplacementsLookBack) {
  Trajectory run;
  run.cloth = {Frame(1, {0, 1, 0}), Frame(1, {0, 0.75, 0})};
  run.collider = {Frame(1, {1, 0, 0}), Frame(1, {2, 0, 0})};
  EXPECT_EQ(run.commanded_collider_at(9)[0].x(), 2);
  run.collider_target = {Frame(1, {3, 0, 0})};
  EXPECT_EQ(run.commanded_collider_at(9)[0].x(), 3);
  EXPECT_EQ(run.displacement_at(0)[0], Vec3(0, 0, 0));
  EXPECT_EQ(run.displacement_at(1)[0], Vec3(0, -0.25, 0));
}

TEST(Random, EveryBitOfSeedAndStreamCounts) {
  constexpr uint64_t kHighBit = uint64_t{1} << 40;
  const auto draw = [](uint64_t seed, uint64_t stream) { return Random(seed, stream).uniform(0, 1); };
  for (const double other : {draw(2, 1), draw(1 + kHighBit, 2), draw(1, 2 + kHighBit)}) EXPECT_NE(other, draw(1, 2));
}

}  // namespace
}  // namespace muslin
