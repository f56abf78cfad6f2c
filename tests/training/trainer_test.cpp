#include "muslin/training/trainer.hpp"

#include "muslin/io/dataset.hpp"
#include "muslin/simulation/scene.hpp"
#include "muslin/simulation/simulate.hpp"
#include "muslin/training/metrics.hpp"
#include "support/files.hpp"
#include "support/scenes.hpp"

namespace muslin {
namespace {

Trajectory small_drop(size_t frames) {
  const Trajectory scene = static_scene(grid(12, 12, 0.8, 0.8), pyramid(0.2, 0.3), {.drop = true, .floor = 0});
  return simulate(scene, frames, {.engine = Engine::ipc}).trajectory;
}

class TrainerTest : public testing::Test {
 protected:
  void SetUp() override { write_trajectory(folder_ / "data/sim_00000.npz", small_drop(30)); }

  TrainingConfig config(const std::string& out, std::vector<std::string> overrides = {}) const {
    overrides.push_back("out=" + (folder_ / out).string());
    return TrainingConfig::load(file_, overrides);
  }

  ScratchFolder folder_;
  std::filesystem::path file_ = folder_.write("small.toml", R"(
data = "data"
rounds = 3
rollouts = 3
rollout_frames = 8
steps = 10
[network]
width = 16
latents = 8
layers = 1
)");
};

TEST_F(TrainerTest, LowersTheError) {
  std::vector<double> errors;
  train(config("out", {"rounds=1", "steps=100", "learning_rate=0"}),
        [&](const RoundReport& r) { errors.push_back(r.error_mm); });
  train(config("other", {"rounds=1", "steps=400", "learning_rate=0.02"}),
        [&](const RoundReport& r) { errors.push_back(r.error_mm); });
  EXPECT_LT(errors[1], 0.8 * errors[0]);
}

TEST_F(TrainerTest, AKilledRunResumesToTheSameWeightsOnAnyThreadCount) {
  on_threads(1, [&] { return train(config("unbroken")); });
  const auto kill = [](const RoundReport& report) {
    if (report.round == 2) throw Error("killed");
  };
  EXPECT_THAT([&] { train(config("broken"), kill); }, FailsWith("killed"));
  int resumed_rounds = 0;
  train(config("broken"), [&](const RoundReport&) { ++resumed_rounds; });
  EXPECT_EQ(resumed_rounds, 1);
  EXPECT_TRUE(contents_of(folder_ / "broken/model.safetensors") == contents_of(folder_ / "unbroken/model.safetensors"));
  EXPECT_THAT([&] { train(config("broken", {"network.width=32"})); }, FailsWith("another network"));
}

TEST_F(TrainerTest, ABadSettingIsNamed) {
  EXPECT_THAT([&] { config("out", {"learnig_rate=1"}); }, FailsWith("no setting 'learnig_rate'"));
  EXPECT_THAT([&] { config("out", {"rounds=1.5"}); }, FailsWith("'rounds' must be a whole number"));
  EXPECT_THAT([&] { config("out", {"network.widht=8"}); }, FailsWith("widht"));
  EXPECT_THAT([&] { TrainingConfig::load(folder_.write("bad.toml", "seed = 1\nrounds =")); },
              FailsWith("bad.toml line 2"));
}

TEST(Metrics, MeasureAKnownOffset) {
  Trajectory truth = simulate(static_scene(grid(4, 4, 1, 1), {}), 11, {.engine = Engine::ipc}).trajectory;
  for (size_t frame = 1; frame < truth.cloth.size(); ++frame) {
    for (auto& point : truth.cloth[frame]) point.x() += 0.25F;
  }
  const Metrics metrics = score(truth, {.engine = Engine::ipc});
  EXPECT_NEAR(metrics.error_m, 0.25, 1e-6);
  EXPECT_NEAR(metrics.restart_error_m, 0.25, 1e-6);
  EXPECT_LT(metrics.strain, 1e-6);
}

}  // namespace
}  // namespace muslin
