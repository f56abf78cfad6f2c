#include "muslin/physics/relax/relaxer.hpp"

#include <gtest/gtest.h>

#include "muslin/mesh/random.hpp"
#include "muslin/physics/ipc.hpp"
#include "muslin/physics/relax/momentum.hpp"
#include "support/scenes.hpp"

namespace muslin {
namespace {

struct Relaxed {
  explicit Relaxed(const Cloth& rest) : cloth(rest) {}

  Points step(Points x, int iterations) {
    relaxer.begin(state, x);
    relaxer.relax(x, iterations);
    return x;
  }

  Cloth cloth;
  Surfaces surfaces{cloth.rest, {}};
  BroadPhase broad_phase{surfaces};
  Relaxer relaxer{cloth, surfaces, {}, broad_phase};
  State state{surfaces.rest, Points(cloth.size(), Vec3::Zero())};
};

TEST(Relaxer, TendsToTheSolversStepForEveryPreset) {
  for (const auto& [name, material] : Material::presets()) {
    // Curved, so that the folds have rest angles, and wide enough for two regions.
    Mesh shell = grid(30, 30, 0.4, 0.4);
    for (Vec3& point : shell.vertices) point.y() = point.x() * point.x();
    Relaxed scene({shell, material, {0, 29}});
    for (int v = 0; v < scene.cloth.size(); ++v) {
      const Vec3& at = shell.vertices[v];
      scene.state.velocity[v] =
          0.03 * Vec3(std::sin(30 * at.z()), std::sin(60 * at.x()) * std::cos(50 * at.z()), at.x());
    }
    const Points coasted = coast(scene.cloth, scene.state, scene.state.x, kFrameTime, World().gravity);
    State solved = scene.state;
    IpcSolver(scene.cloth, scene.surfaces, {}, {.tolerance = 2e-6}).step(solved, {});
    const auto distance = [&](const Points& x) {
      double sum = 0;
      for (size_t v = 0; v < x.size(); ++v) sum += (x[v] - solved.x[v]).norm();
      return sum;
    };
    EXPECT_LT(distance(scene.step(coasted, 400)), 0.15 * distance(coasted)) << name;
  }
}

TEST(Momentum, IsDroppedByGrowthButNotByThePassesOverTheFolds) {
  Momentum momentum(0.9F);
  for (const float unmet : {1.0F, 0.5F, 0.2F, 0.1F, 0.05F, 0.02F}) {
    momentum.observe(unmet, true);
    for (const float share : {0.3F, 0.1F, 0.05F}) momentum.observe(share * unmet, false);
  }
  EXPECT_EQ(momentum.share(), 0.9F);
  for (const bool after_folds : {false, true}) {
    Momentum diverging = momentum;
    diverging.observe(0.1F, after_folds);
    EXPECT_EQ(diverging.share(), 0);
  }
}

TEST(Relaxer, GivesTheSameBitsHoweverItsRegionsAreShared) {
  const Cloth cloth(grid(110, 100, 1, 1), Material());
  ASSERT_EQ(Regions(cloth.rest.vertices).leaf_count(), 8);
  Random random(2);
  const Points start = shaken(cloth.rest.vertices, 1e-3, random);
  const auto relax = [&] { return Relaxed(cloth).step(start, 6); };
  const Points alone = on_threads(1, relax);
  EXPECT_LT(cloth.mean_strain(alone), 0.2 * cloth.mean_strain(start));
  for (const int threads : {2, 3, 4}) EXPECT_TRUE(on_threads(threads, relax) == alone) << threads;
}

TEST(Relaxer, PullsWildlyStretchedSliversBack) {
  Random random(3);
  for (int trial = 0; trial < 30; ++trial) {
    Mesh sheet = grid(12, 12, 0.2, 0.2);
    for (Vec3& point : sheet.vertices) {
      if (random.chance(0.3))
        point.x() += 0.2 / 11 * (1 - random.log_uniform(2e-3, 1)) * (random.chance(0.5) ? 0.5 : -0.5);
    }
    for (int v = 13; v < 130; v += 26)
      sheet.vertices[v] = sheet.vertices[v + 1] + Vec3(-random.log_uniform(5e-5, 5e-3), 0, 0);
    sheet.uv.clear();
    transform(sheet, Eigen::Affine3d(Eigen::AngleAxisd(random.uniform(0, 3), Vec3::UnitY())));
    Relaxed scene({sheet, {.bending_modulus = random.log_uniform(1e3, 1e8)}});
    Points flung = sheet.vertices;
    for (Vec3& point : flung) point.y() += random.uniform(-0.05, 0.05);
    EXPECT_LT(farthest_apart(scene.step(flung, 100), sheet.vertices), 0.15) << scene.cloth.materials[0].bending_modulus;
  }
}

TEST(Relaxer, CutsShortAMoveThatPairsEverythingWithEverything) {
  Relaxed scene({grid(50, 50, 1, 1), Material()});
  Random random(1);
  const Points scattered = shaken(scene.state.x, 5, random);
  EXPECT_LT(farthest_apart(scene.step(scattered, 0), scene.state.x), 0.5);
}

}  // namespace
}  // namespace muslin
