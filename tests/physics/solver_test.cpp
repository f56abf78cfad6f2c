#include <gtest/gtest.h>

#include "muslin/mesh/floor.hpp"
#include "muslin/physics/ipc.hpp"
#include "support/scenes.hpp"

namespace muslin {
namespace {

constexpr double kGravity = 9.8;
constexpr double kDt = 1.0 / 60;

struct Solved {
  Solved(const Cloth& rest, const Mesh& collider, const IpcSettings& settings = {})
      : cloth(rest),
        surfaces(cloth.rest, collider),
        solver(cloth, surfaces, {}, settings),
        pose(collider.vertices),
        state{surfaces.rest, Points(cloth.size(), Vec3::Zero())} {}

  void run(int steps) {
    for (int step = 0; step < steps; ++step) EXPECT_TRUE(solver.step(state, {pose}).converged);
  }

  Vec3 mean_velocity() const {
    Vec3 sum = Vec3::Zero();
    for (const Vec3& velocity : state.velocity) sum += velocity;
    return sum / cloth.size();
  }

  Cloth cloth;
  Surfaces surfaces;
  IpcSolver solver;
  Points pose;
  State state;
};

TEST(Solver, FreeFallIsImplicitEulers) {
  Solved scene({grid(6, 6, 1, 1), {}}, {});
  const int steps = 30;
  scene.run(steps);
  const Vec3 fall(0, -kGravity * kDt * kDt * steps * (steps + 1) / 2, 0);
  for (int v = 0; v < 36; ++v) EXPECT_LT((scene.state.x[v] - scene.cloth.rest.vertices[v] - fall).norm(), 1e-6);
}

TEST(Solver, AHangingStripStretchesAsItsWeightDemands) {
  const Material soft{.stretch_modulus = 1e5};
  const std::vector<int> top{0, 41, 82};
  Solved scene({placed(grid(41, 3, 1, 0.05), Vec3::Zero(), -M_PI / 2), soft, top}, {}, {.tolerance = 1e-7});
  scene.run(120);
  // Tension k (2 e + 300 e^2) carries the weight below, so the strain e is a square root, which integrates in closed
  // form.
  const double load = 300 * soft.density * kGravity / soft.stretch_stiffness();
  const double stretch = (2 / (3 * load) * (std::pow(1 + load, 1.5) - 1) - 1) / 300;
  EXPECT_NEAR(-0.5 - scene.state.x[81].y(), stretch, 0.01 * stretch);
}

double speed_gained_on_slope(double slope, double& speed) {
  Solved scene({placed(placed(grid(6, 6, 0.2, 0.2), {0, 1.9e-3, 0}), Vec3::Zero(), slope), {}},
               placed(floor_mesh({0, 0, 1}, 6), Vec3::Zero(), slope));
  scene.run(30);
  const double earlier = scene.mean_velocity().norm();
  scene.run(60);
  speed = scene.mean_velocity().norm();
  return speed - earlier;
}

TEST(Solver, ClothSticksBelowTheFrictionAngleAndSlidesAboveIt) {
  const double friction = Material().friction;
  double speed = 0;
  speed_gained_on_slope(std::atan(0.9 * friction), speed);
  EXPECT_LT(speed, IpcSettings().sticking_speed);

  const double steep = std::atan(1.1 * friction);
  const double acceleration = kGravity * (std::sin(steep) - friction * std::cos(steep));
  EXPECT_NEAR(speed_gained_on_slope(steep, speed), acceleration, 0.01 * kGravity * std::sin(steep));
}

TEST(Solver, AMovingPlateYieldsOverClothOnTheFloorAndThenComesFree) {
  Mesh collider = placed(grid(2, 2, 0.3, 0.3), {0, 0.01, 0});
  append(collider, floor_mesh({0, 0, 1}, 6));
  Solved scene({placed(grid(8, 8, 0.2, 0.2), {0, 1.9e-3, 0}), {}}, collider, {.tolerance = 1e-7});
  for (int v = 0; v < 4; ++v) scene.pose[v].y() = -0.005;
  scene.run(10);
  ASSERT_EQ(scene.state.yields.size(), 4);
  for (const Yield& yield : scene.state.yields) {
    EXPECT_NEAR(yield.offset.y(), 0.007, 0.002);
  }
  EXPECT_NEAR(scene.state.x[27].y(), 1.2e-3, 0.5e-3);

  for (int v = 0; v < 4; ++v) scene.pose[v].y() = 0.02;
  scene.run(1);
  EXPECT_TRUE(scene.state.yields.empty());
}

TEST(Solver, GivesTheSameBitsOnAnyThreadCount) {
  const auto drape = [] {
    Mesh collider = pyramid(0.1, 0.2);
    append(collider, floor_mesh(Vec3::Zero(), 4));
    Solved scene({placed(grid(30, 30, 0.8, 0.8), {0.02, 0.22, 0.01}), {}}, collider);
    scene.run(20);
    return scene.state.x;
  };
  EXPECT_EQ(on_threads(1, drape), on_threads(3, drape));
}

}  // namespace
}  // namespace muslin
