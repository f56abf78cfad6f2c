#include "muslin/collision/untangle/untangle.hpp"

#include "muslin/mesh/floor.hpp"
#include "muslin/mesh/trajectory.hpp"
#include "support/files.hpp"
#include "support/scenes.hpp"

namespace muslin {
namespace {

struct Freed {
  Freed(const Mesh& cloth, const Mesh& collider)
      : surfaces(cloth, collider), given(to_points(to_frame(surfaces.rest))), x(given) {
    report = untangle(surfaces, x);
    BroadPhase broad_phase(surfaces);
    EXPECT_GT(report.found.total(), 0);
    EXPECT_EQ(count_crossings(broad_phase, x).total(), 0);
    EXPECT_EQ(x, to_points(to_frame(x)));
  }

  bool collider_stayed() const {
    return std::equal(x.begin() + surfaces.cloth_vertices, x.end(), given.begin() + surfaces.cloth_vertices);
  }

  Surfaces surfaces;
  Points given, x;
  UntangleReport report;
};

// A level sheet with a round dent in its middle.
Mesh dented(double height, double depth, int side = 30) {
  Mesh sheet = grid(side, side, 1, 1);
  for (Vec3& point : sheet.vertices) point.y() = height - depth * std::exp(-point.squaredNorm() / 0.02);
  return sheet;
}

Mesh inside_out(Mesh mesh) {
  for (Triangle& triangle : mesh.triangles) std::swap(triangle[0], triangle[1]);
  return mesh;
}

TEST(Untangle, LiftsADentOutOfTheFloorWhicheverWayTheFloorFaces) {
  const Mesh floor = floor_mesh({0.3, 0, 0.1}, 4);
  for (const Mesh& collider : {floor, inside_out(floor)}) {
    const Freed freed(dented(0.01, 0.04), collider);
    EXPECT_TRUE(freed.collider_stayed());
    for (int v = 0; v < 900; ++v) {
      EXPECT_GT(freed.x[v].y(), 0);
      EXPECT_LT((freed.x[v] - freed.given[v]).norm(), std::max(0.0, 3e-3 - freed.given[v].y()) + 1e-9);
    }
  }
}

TEST(Untangle, FreesClothThatLiesExactlyOnTheFloor) {
  const Freed freed(grid(10, 10, 1, 1), floor_mesh({0.3, 0, 0.1}, 4));
  EXPECT_GT(bounds(std::span(freed.x).first(100)).min().y(), 0);
  EXPECT_LT(freed.report.farthest_move_m, 5e-3);
}

TEST(Untangle, RaisesClothOverATipThatPokesThroughEvenInASoupOfMixedWinding) {
  const Mesh whole = pyramid(0.3, 0.3);
  Mesh soup;
  for (const Triangle& t : whole.triangles) {
    const Mesh face = mesh_of(whole.vertices, {t});
    append(soup, soup.triangles.size() % 2 == 0 ? face : inside_out(face));
  }
  for (const Mesh& collider : {whole, inside_out(whole), soup}) {
    const Freed freed(placed(grid(31, 31, 1, 1), {0.002, 0.27, 0.003}), collider);
    EXPECT_TRUE(freed.collider_stayed());
    EXPECT_NEAR(bounds(std::span(freed.x).first(961)).max().y(), 0.3, 0.012);
    EXPECT_LT(freed.report.moved_vertices, 30);
  }
}

TEST(Untangle, PartsLayersThatBulgeThroughEachOther) {
  Mesh layers = dented(0.01, 0.03);
  append(layers, placed(grid(27, 27, 1, 1), {0.004, 0, 0.007}));
  const Freed freed(layers, {});
  EXPECT_LT(freed.report.farthest_move_m, 0.03);
  EXPECT_LT(freed.report.moved_vertices, 200);
  EXPECT_GT(freed.x[15 * 30 + 15].y(), freed.x[900 + 13 * 27 + 13].y());
}

TEST(Untangle, PartsLayersThatCrossFromRimToRim) {
  Mesh layers = grid(20, 20, 1, 1);
  append(layers, placed(grid(17, 17, 0.9, 0.9), {0.01, 0.014, 0.02}, 0.05));
  EXPECT_LT(Freed(layers, {}).report.farthest_move_m, 0.03);
}

TEST(Untangle, LeavesACleanStartAlone) {
  const Surfaces surfaces(dented(0.1, 0.05), floor_mesh(Vec3::Zero(), 4));
  Points x = surfaces.rest;
  EXPECT_EQ(untangle(surfaces, x).moved_vertices, 0);
  EXPECT_EQ(x, surfaces.rest);
}

TEST(Untangle, RefusesADeepTangleAndShowsItsPlace) {
  const Surfaces surfaces(placed(grid(20, 20, 1, 1), {0, 0.1, 0}), pyramid(0.2, 0.6));
  Points x = surfaces.rest;
  try {
    untangle(surfaces, x);
    FAIL();
  } catch (const TangleError& error) {
    EXPECT_THAT(error.what(), testing::HasSubstr("through the collider"));
    EXPECT_GT(error.place.triangles.size(), 20);
    EXPECT_LT(bounds(error.place.vertices).sizes().x(), 0.5);
  }
  EXPECT_EQ(x, surfaces.rest);
}

TEST(Untangle, DoesNotTearAnUnweldedSeamOpen) {
  Mesh panels = grid(5, 5, 1, 1);
  append(panels, placed(panels, {1, 0, 0}));
  EXPECT_THAT([&] { Freed(panels, {}); }, FailsWith("weld"));
}

}  // namespace
}  // namespace muslin
