#include "muslin/simulation/simulate.hpp"

#include "muslin/simulation/neural_stepper.hpp"
#include "muslin/simulation/scene.hpp"
#include "muslin/simulation/simulator.hpp"
#include "support/files.hpp"
#include "support/scenes.hpp"

namespace muslin {
namespace {

Trajectory sheet_over_pyramid(int side = 24) {
  return static_scene(placed(grid(side, side, 0.9, 0.9), {0.02, 0, 0.03}), pyramid(0.2, 0.25),
                      {.drop = true, .floor = 0});
}

double mean_distance(const Frame& a, const Frame& b) {
  double sum = 0;
  for (size_t v = 0; v < a.size(); ++v) sum += (a[v] - b[v]).norm();
  return sum / static_cast<double>(a.size());
}

TEST(Simulate, BothEnginesDrapeAlikeAndComeToRest) {
  const Trajectory scene = sheet_over_pyramid();
  std::vector<Frame> ends;
  for (const Engine engine : {Engine::ipc, Engine::neural}) {
    const muslin::Run run = simulate(scene, 120, {.engine = engine});
    const Track& frames = run.trajectory.cloth;
    ASSERT_EQ(frames.size(), 120);
    EXPECT_EQ(run.report.step_ms.size(), 119);
    EXPECT_EQ(run.report.total_crossings(), 0);
    EXPECT_LT(Cloth(scene.rest, Material()).mean_strain(to_points(frames.back())), 0.01);
    EXPECT_LT(mean_distance(frames[118], frames[119]), 1e-4);
    EXPECT_LT(bounds(to_points(frames.back())).min().y(), 0.005);
    ends.push_back(frames.back());
  }
  EXPECT_LT(mean_distance(ends[0], ends[1]), 0.07);  // tightening ipc's tolerance alone moves this drape by 4 cm
}

TEST(Simulate, TheNeuralEngineLetsClothFallFreely) {
  const muslin::Run run = simulate(static_scene(grid(40, 40, 1.5, 1.5), {}), 91);
  const double fall = 9.8 / 3600 * 90 * 91 / 2;
  for (const auto& point : run.trajectory.cloth.back()) ASSERT_NEAR(point.y(), -fall, 1e-3 * fall);
}

TEST(Simulate, GivesTheSameBitsOnAnyThreadCount) {
  const auto drape = [] { return simulate(sheet_over_pyramid(40), 25).trajectory.cloth; };
  EXPECT_EQ(on_threads(1, drape), on_threads(3, drape));
}

TEST(Simulate, AnExcerptContinuesTheRunThatItCameFrom) {
  const Options ipc{.engine = Engine::ipc};
  const Trajectory whole = simulate(sheet_over_pyramid(12), 8, ipc).trajectory;
  EXPECT_LT(mean_distance(simulate(excerpt(whole, 5, 1), 3, ipc).trajectory.cloth.back(), whole.cloth.back()), 1e-4);
}

TEST(Simulate, RefusesAModelOfOtherFeatures) {
  EXPECT_THAT([] { simulate(sheet_over_pyramid(), 2, {.model = Model::random(NetworkConfig::compact(), 0)}); },
              FailsWith("of the features"));
}

TEST(Simulate, RunsAModelOfTheFeaturesBeforeTheTruss) {
  NetworkConfig config = NetworkConfig::compact();
  std::tie(config.feature_count, config.vector_count) = std::pair(72, 18);
  Model earlier = Model::random(config, 0);
  earlier.notes = {{"features", "2"}};
  const auto drape = [](const Model& model) {
    return simulate(sheet_over_pyramid(), 20, {.model = model}).trajectory.cloth;
  };
  EXPECT_EQ(drape(earlier), drape(Features::new_model(config, 0)));
}

// An untrained model corrects nothing itself.
Model untrained_with_carry(const std::string& carry) {
  Model model = Features::new_model(NetworkConfig::compact(), 0);
  model.notes[kCarryNote] = carry;
  return model;
}

// Where the cloth is after one step from rest, if the step before had corrected each vertex by `last`.
Points after_a_correction(const Trajectory& scene, const std::string& carry, const Vec3& last) {
  Simulator simulator(scene, {.model = untrained_with_carry(carry)});
  State state = simulator.state();
  Simulator carrying(scene, {.model = untrained_with_carry("0.5")});  // so that the memory holds a correction
  carrying.step({});
  state.memory = carrying.state().memory;
  std::ranges::fill(std::span(state.memory).last(state.velocity.size()), last);
  simulator.restore(state);
  simulator.step({});
  return simulator.state().x;
}

TEST(Simulator, CarriesItsShareOfTheLastCorrectionUnlessTheClothIsInFlight) {
  const double fall = 9.8 / 3600;
  const Vec3 lift(0, fall, 0);
  Trajectory strip = static_scene(placed(grid(120, 2, 1.2, 0.01), Vec3::Zero(), -M_PI / 2), {});
  const auto sag = [&](const std::string& carry, const Vec3& last) {
    return strip.cloth.front().back().y() - after_a_correction(strip, carry, last).back().y();
  };
  EXPECT_NEAR(sag("0.5", lift), fall, 1e-6);
  // Hung by its top, the strip is too long for relaxing to take up its weight, and a carried lift takes up some.
  for (int v = 0; v < std::ssize(strip.rest.vertices); ++v) {
    if (strip.rest.vertices[v].y() > 0.595) strip.pins.push_back(v);
  }
  EXPECT_EQ(sag("0", lift), sag("0", Vec3::Zero()));
  EXPECT_NEAR(sag("0.25", lift) / sag("0.25", Vec3::Zero()), 0.75, 0.05);
  EXPECT_EQ(after_a_correction(strip, "0.25", lift)[strip.pins[0]], to_points(strip.cloth.front())[strip.pins[0]]);
}

TEST(Simulator, RefusesACarryThatIsNoShare) {
  for (const char* carry : {"", "half", "0.5x", "-0.1", "1", "nan"}) {
    EXPECT_THAT([&] { Simulator(sheet_over_pyramid(8), {.model = untrained_with_carry(carry)}); },
                FailsWith("'carry' must be a number"));
  }
}

TEST(Simulate, AModelIsHeldBackOnlyOnClothFinerThanItsNoteSays) {
  const auto draped = [](const std::optional<std::string>& finest) {
    Model model = default_model();
    model.notes.erase(kFinestNote);
    if (finest) model.notes[kFinestNote] = *finest;
    return simulate(sheet_over_pyramid(20), 30, {.model = model}).trajectory.cloth.back();
  };
  const Frame in_full = draped(std::nullopt);
  EXPECT_EQ(draped("400"), in_full);
  EXPECT_NE(draped("100"), in_full);
  EXPECT_THAT([&] { draped("0"); }, FailsWith("'finest' must be a number"));
}

TEST(Simulator, RefusesABadPoseAndKeepsItsState) {
  const Trajectory scene = sheet_over_pyramid(8);
  Simulator simulator(scene);
  const Points before = simulator.state().x;
  Points pose = to_points(scene.collider[0]);
  EXPECT_THAT([&] { simulator.step({std::span(pose).first(2)}); }, FailsWith("has 2 vertices"));
  pose[1].y() = std::nan("");
  EXPECT_THAT([&] { simulator.step({pose}); }, FailsWith("NaN"));
  EXPECT_EQ(simulator.state().x, before);
}

TEST(Scene, DroppingLiftsTheClothAndBringsItOverTheCollider) {
  const Trajectory scene =
      static_scene(placed(grid(4, 4, 1, 1), {9, -2, 0}), pyramid(0.2, 0.5), {.drop = true, .floor = {}});
  const Eigen::AlignedBox3d box = bounds(scene.rest.vertices);
  EXPECT_GT(box.min().y(), 0.5);
  EXPECT_LT(box.min().y(), 0.6);
  EXPECT_NEAR(box.center().x(), 0, 1e-6);
}

}  // namespace
}  // namespace muslin
