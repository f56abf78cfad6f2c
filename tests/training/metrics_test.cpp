#include "muslin/training/metrics.hpp"

#include "training/support.hpp"

namespace muslin {
namespace {

TEST(Metrics, MeasureAKnownOffsetAtAnyResolution) {
  Trajectory truth = simulate(static_scene(grid(4, 4, 1, 1), {}), 41, {.engine = Engine::ipc}).trajectory;
  truth.cloth.change_each([](Frame& cloth, size_t frame) {
    for (auto& point : cloth) point.x() += frame > 30 ? 0.25F : 0;
  });
  for (const int vertices : {0, 70}) {
    const Metrics metrics = score(truth, {.engine = Engine::ipc}, {vertices});
    EXPECT_NEAR(metrics.error_m, 0.25 / 4, 1e-4);
    EXPECT_NEAR(*metrics.restart_error_m, 0.25 / 4, 1e-4);
    EXPECT_NEAR(metrics.error_by_frame_m[35], 0.25, 1e-4);
    EXPECT_LT(metrics.strain, 1e-5);
  }
}

TEST(Metrics, CountVerticesInsideTheColliderAndOnCrossingTriangles) {
  // The pyramid cuts a square of half-width 0.2 from the sheet, whose vertices are 0.1 apart from 0.05 on.
  Mesh solid = pyramid(0.4, 1);
  solid.triangles.insert(solid.triangles.end(), {{1, 3, 2}, {1, 4, 3}});
  Trajectory run = static_scene(placed(grid(10, 10, 0.9, 0.9), {0.001, 0.5, 0.002}), solid);
  run.cloth.push_back(run.cloth[0]);
  const Metrics cut = compare(run, run);
  EXPECT_NEAR(cut.collider_collision, 0.35,
              0.011);  // 16 inside and the ring around, less corners that a diagonal spares
  EXPECT_EQ(cut.self_collision, 0);

  run = static_scene(placed(grid(4, 4, 0.1, 0.1), {0, 0.3, 0}), solid);
  run.cloth.push_back(run.cloth[0]);
  EXPECT_EQ(compare(run, run).collider_collision, 1);
  EXPECT_EQ(compare(run, run).crossings, 0);

  Mesh pierced{
      {{0, 0, 0}, {1, 0, 0}, {0, 0, 1}, {0.2, -1, 0.2}, {0.2, 1, 0.2}, {0.3, 1, 0.2}, {5, 0, 0}, {6, 0, 0}, {5, 0, 1}},
      {{0, 1, 2}, {3, 4, 5}, {6, 7, 8}},
      {}};
  run = static_scene(pierced, {});
  run.cloth.push_back(run.cloth[0]);
  EXPECT_DOUBLE_EQ(compare(run, run).self_collision, 6.0 / 9);
}

}  // namespace
}  // namespace muslin
