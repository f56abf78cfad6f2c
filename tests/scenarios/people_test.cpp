#include <gtest/gtest.h>

#include "muslin/mesh/defects.hpp"
#include "muslin/mesh/shells.hpp"
#include "muslin/mesh/topology.hpp"
#include "muslin/scenarios/people/clothes.hpp"
#include "muslin/scenarios/people/fitting.hpp"
#include "muslin/scenarios/scenario.hpp"
#include "muslin/scenarios/shapes.hpp"

namespace muslin {
namespace {

int euler_characteristic(const Mesh& mesh) {
  return static_cast<int>(mesh.vertices.size() + mesh.triangles.size() - unique_edges(mesh.triangles).size());
}

TEST(Implicit, MeshesASphereClosedAndFacingOutward) {
  const Mesh ball =
      surface_of([](const Vec3& p) { return p.norm() - 1; }, {Vec3::Constant(-1.3), Vec3::Constant(1.3)}, 0.1);
  EXPECT_EQ(euler_characteristic(ball), 2);
  for (const Vec3& point : ball.vertices) ASSERT_NEAR(point.norm(), 1, 1e-4);
  EXPECT_NEAR(winding_number({0.2, 0.3, 0.5}, ball.vertices, ball.triangles), 1, 1e-9);
  EXPECT_NEAR(winding_number({1, 0.3, 0.5}, ball.vertices, ball.triangles), 0, 1e-9);
}

// A sphere with four holes has a characteristic of -2, and one with two has 0.
TEST(Clothes, HaveTheirOpeningsAndSizeAndLieOutsideTheBody) {
  for (int index = 0; index < 16; ++index) {
    SCOPED_TRACE(index);
    Random random(1, index);
    const Mannequin body(Build::random(random));
    const int vertices = std::array{kFewestGarmentVertices, 1000, 3600, 1000}[index / 4];
    const Mesh garment = (index % 2 == 0 ? t_shirt : skirt)(body, vertices, random);
    EXPECT_EQ(euler_characteristic(garment), index % 2 == 0 ? -2 : 0);
    EXPECT_NEAR(garment.vertices.size(), vertices, 0.1 * vertices);
    const Defects defects = find_defects(garment);
    EXPECT_EQ(defects.branching_edges + defects.degenerate_faces + defects.loose_vertices, 0);
    for (const Vec3& point : garment.vertices) ASSERT_GT(body.distance(point / body.build().scale()), 0);
  }
}

TEST(Fitting, FindsTheSizeAndPlaceOfAGarmentInOtherUnits) {
  Random random(2);
  for (const auto make : {t_shirt, skirt}) {
    const Mesh worn = make(Mannequin({}), 1000, random);
    const Outfit outfit = fitted(moved(stretched(worn, Vec3::Constant(100)), {30, -80, 5}), {});
    EXPECT_LT(farthest_apart(outfit.garment.vertices, worn.vertices), 0.1);
    EXPECT_EQ(outfit.waistband.empty(), make == t_shirt);
  }
}

TEST(GarmentScene, BodiesMoveAtHumanSpeedsAboveTheFloor) {
  for (int index = 0; index < 8; ++index) {
    SCOPED_TRACE(index);
    Random random(3, index);
    const Trajectory scene = kGarment.scene({.vertices = 500, .frames = 120}, random);
    EXPECT_LE(scene.collider_triangles.size(), 5100);
    double fastest = 0;
    for (size_t frame = 1; frame < 120; ++frame) {
      const Points pose = to_points(scene.collider[frame]);
      fastest = std::max(fastest, 60 * farthest_apart(pose, to_points(scene.collider[frame - 1])));
      ASSERT_GT(bounds(pose).min().y(), -0.005);
    }
    EXPECT_GT(fastest, 1);
    EXPECT_LT(fastest, 9);
  }
}

}  // namespace
}  // namespace muslin
