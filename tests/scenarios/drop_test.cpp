#include <map>

#include "muslin/scenarios/props/kinds.hpp"
#include "muslin/scenarios/props/props.hpp"
#include "muslin/scenarios/scenario.hpp"
#include "muslin/scenarios/sheets.hpp"
#include "support/files.hpp"

namespace muslin {
namespace {

using namespace props;

// Positive if the surface faces outward.
double volume(const Mesh& mesh) {
  double sum = 0;
  for (const Triangle& t : mesh.triangles) sum += mesh.vertices[t[0]].dot(area_normal(mesh.vertices, t)) / 6;
  return sum;
}

// Every edge is walked once in each direction.
bool is_closed(const Mesh& mesh) {
  std::map<Edge, int> walks;
  for (const Triangle& t : mesh.triangles) {
    for (int i = 0; i < 3; ++i) ++walks[{t[i], t[(i + 1) % 3]}];
  }
  return std::ranges::all_of(
      walks, [&](const auto& walk) { return walk.second == 1 && walks.contains({walk.first[1], walk.first[0]}); });
}

TEST(Shapes, EncloseTheirTextbookVolumes) {
  const Vec3 from(1, 2, 3);
  const Vec3 to(1, 0, 3);
  const std::vector<std::pair<Mesh, double>> cases{{box({1, 2, 3}, 3), 6},
                                                   {ellipsoid({1, 2, 3}, 24), 8 * pi},
                                                   {ellipsoid({1, 1, 1}, 24, 1), 4.0 / 3},
                                                   {rod(from, to, 1, 0, 64, 3), 2 * pi / 3},
                                                   {capsule(from, to, 1, 1, 64), 2 * pi + 4 * pi / 3},
                                                   {torus(3, 1, 64, 64), 6 * pi * pi},
                                                   {tube(arc({0, 0}, {3, 3}, 0, pi, 64), {1, 0.5}, 64), 1.5 * pi * pi}};
  for (const auto& [mesh, expected] : cases) {
    EXPECT_TRUE(is_closed(mesh)) << expected;
    EXPECT_NEAR(volume(mesh), expected, 0.01 * expected);
  }
}

TEST(Props, SolidKindsAreClosedAndFaceOutward) {
  int kind = 0;
  for (const auto make : {pebble, blob,  ring,  pill, vase, crate,    cone, prism, studded_block, steps,  plates,
                          posts,  frame, rotor, bowl, cup,  open_box, arch, table, quadruped,     figure, heap}) {
    Random random(1, ++kind);
    for (int trial = 0; trial < 10; ++trial) {
      const Mesh prop = make(random);
      ASSERT_TRUE(is_closed(prop)) << kind;
      ASSERT_GT(volume(prop), 0) << kind;
    }
  }
}

TEST(Props, StandOnTheFloorAtAStatedSizeWithNoDegenerateTriangle) {
  for (int index = 0; index < 2000; ++index) {
    SCOPED_TRACE(index);
    Random random(2, index);
    const Mesh prop = random_prop(random);
    const Eigen::AlignedBox3d extent = bounds(prop.vertices);
    ASSERT_EQ(extent.min().y(), 0);
    ASSERT_GT(extent.max().y(), 0.1499);
    ASSERT_NEAR(extent.sizes().maxCoeff(), 0.75, 0.25);
    ASSERT_THAT(prop.triangles.size(), testing::AllOf(testing::Ge(150), testing::Le(4000)));
    for (const Triangle& triangle : prop.triangles) ASSERT_GT(area_normal(prop.vertices, triangle).norm(), 1e-7);
  }
}

TEST(Sheets, EveryTilingCoversTheRectangleWithWellShapedTriangles) {
  Random random(3);
  std::set<Triangles> distinct;
  for (const Tiling tiling : {Tiling::kGrid, Tiling::kMirroredGrid, Tiling::kIrregular, Tiling::kIrregular}) {
    const Mesh mesh = sheet(2, 0.5, 400, tiling, random);
    EXPECT_EQ(mesh.vertices.size(), 400);
    distinct.insert(mesh.triangles);
    double area = 0;
    for (const Triangle& t : mesh.triangles) {
      const double twice_area = area_normal(mesh.vertices, t).y();
      area += twice_area / 2;
      for (int i = 0; i < 3; ++i) {
        ASSERT_GT(twice_area / (mesh.vertices[t[i]] - mesh.vertices[t[(i + 1) % 3]]).squaredNorm(), 0.2);
      }
    }
    EXPECT_NEAR(area, 1, 1e-12);
  }
  EXPECT_EQ(distinct.size(), 4);
  EXPECT_THAT([&] { sheet(1, 1, 3, Tiling::kGrid, random); }, FailsWith("not 3"));
}

Trajectory drop_scene(uint64_t seed, uint64_t index, int vertices) {
  Random random(seed, index);
  return kDrop.scene({vertices}, random);
}

// The sheet's plane separates it from the prop, which shows that they do not touch without any collision code.
TEST(DropScene, SheetStartsClearOfPropAndFloor) {
  int level = 0;
  for (int index = 0; index < 300; ++index) {
    SCOPED_TRACE(index);
    const Trajectory scene = index == 0 ? kDrop.demo() : drop_scene(4, index, 100);
    const Points cloth = to_points(scene.cloth[0]);
    ASSERT_EQ(cloth, scene.rest.vertices);
    const Vec3 normal = area_normal(cloth, scene.rest.triangles[0]).normalized();
    ASSERT_GT(normal.y(), std::cos(pi / 9) - 1e-5);
    level += static_cast<int>(bounds(cloth).sizes().y() < 1e-6);

    double gap = bounds(cloth).min().y();
    for (const Vec3& point : to_points(scene.collider[0])) {
      const bool is_floor = std::abs(point.x()) == 4;
      if (!is_floor) gap = std::min(gap, (cloth[0] - point).dot(normal) / normal.y());
    }
    ASSERT_NEAR(gap, 0.19, 0.1601);
  }
  EXPECT_NEAR(level, 150, 30);
}

TEST(DropScene, IsTheSameSceneAtAnyResolution) {
  const Trajectory coarse = drop_scene(5, 7, 100);
  const Trajectory fine = drop_scene(5, 7, 3600);
  EXPECT_EQ(coarse.collider, fine.collider);
  EXPECT_TRUE(bounds(coarse.rest.vertices).isApprox(bounds(fine.rest.vertices), 1e-5));
  EXPECT_NE(coarse.collider, drop_scene(5, 8, 100).collider);
  EXPECT_NE(coarse.collider, drop_scene(6, 7, 100).collider);
}

TEST(DropScene, DemoIsASixtyBySixtySheet) {
  const Mesh cloth = kDrop.demo().rest;
  ASSERT_EQ(cloth.vertices.size(), 3600);
  EXPECT_NEAR((cloth.vertices[59] - cloth.vertices[0]).norm(), 1.5, 1e-6);
}

}  // namespace
}  // namespace muslin
