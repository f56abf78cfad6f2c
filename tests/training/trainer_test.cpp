#include "muslin/training/trainer.hpp"

#include "muslin/io/safetensors.hpp"
#include "muslin/simulation/neural_stepper.hpp"
#include "muslin/training/lessons/replay.hpp"
#include "muslin/training/lessons/windows.hpp"
#include "muslin/training/metrics.hpp"
#include "support/gpu.hpp"
#include "training/support.hpp"

namespace muslin {
namespace {

using Overrides = std::vector<std::string>;

constexpr const char* kCorrection = R"(
data = "data"
steps = 30
round_steps = 10
batch = 4
labels = {rollouts = 3, rollout_frames = 8, recorded = 4}
network = {width = 16, latents = 8, layers = 1, patches = 40}
)";

constexpr const char* kPositions = R"(
data = "data"
steps = 30
round_steps = 10
batch = 2
optimiser = "adamw"
warm_up_steps = 0
loss = {ccd_from = 15}
windows = {longest_rollout = 3, rollout_ramp = 20, noise = 0.001, rotate = true, shift = 0.1}
network = {head = "positions", width = 24, heads = 2, latents = 8, layers = 1, latent_hidden = 32}
)";

class Training : public testing::Test {
 protected:
  // Meshes of two sizes, so that batches mix them.
  void SetUp() override {
    static const Trajectory small = small_drop(24, 9), large = small_drop(30);
    write_trajectory(folder_ / "data/sim_00000.npz", large);
    write_trajectory(folder_ / "data/sim_00001.npz", small);
  }

  TrainingConfig config(const char* recipe, const std::string& out, Overrides overrides = {}) const {
    overrides.push_back("out=" + (folder_ / out).string());
    return TrainingConfig::load(folder_.write("recipe.toml", recipe), overrides);
  }

  std::vector<RoundReport> rounds_of(const TrainingConfig& config) const {
    std::vector<RoundReport> rounds;
    train(config, {[&](const RoundReport& round) { rounds.push_back(round); }});
    return rounds;
  }

  std::string model_in(const std::string& out) const { return contents_of(folder_ / out / "model.safetensors"); }

  ScratchFolder folder_;
};

TEST_F(Training, LowersTheCorrectionsError) {
  auto last = rounds_of(config(kCorrection, "out", {"steps=600", "round_steps=300", "learning_rate=0.02"})).back();
  EXPECT_LT(last.numbers["round/error_mm"], 0.7 * last.numbers["round/uncorrected_mm"]);
}

TEST_F(Training, ThePapersRecipeOverfitsOneRunAtASmallSize) {
  const auto run = folder_ / "data/sim_00001.npz";
  const Model model =
      train(TrainingConfig::load(MUSLIN_SOURCE_DIR "/configs/paper.toml",
                                 Overrides{"data=" + run.string(), "out=" + (folder_ / "out").string(), "steps=1500",
                                           "batch=2", "learning_rate=3e-3", "windows.rollout_ramp=3000",
                                           "network={width=36, latents=8, layers=1, latent_hidden=64, heads=2}"}));
  const Trajectory truth = read_trajectory(run);
  Trajectory still = truth;
  still.cloth.change_each([&](Frame& cloth, size_t) { cloth = truth.cloth.front(); });
  const Trajectory rollout = simulate(truth, truth.cloth.size(), {.model = model, .guard = false}).trajectory;
  EXPECT_LT(compare(rollout, truth).error_m, 0.15 * compare(still, truth).error_m);
}

TEST_F(Training, AKilledRunResumesToTheSameWeightsOnAnyThreadCount) {
  for (const char* recipe : {kCorrection, kPositions}) {
    on_threads(1, [&] { return train(config(recipe, "unbroken")); });
    const auto kill = [](const RoundReport& report) {
      if (report.step == 20) throw Error("killed");
    };
    EXPECT_THAT([&] { train(config(recipe, "broken"), {kill}); }, FailsWith("killed"));
    EXPECT_EQ(rounds_of(config(recipe, "broken")).size(), 1);
    EXPECT_TRUE(model_in("broken") == model_in("unbroken"));
    EXPECT_THAT([&] { train(config(recipe, "broken", {"network.width=32"})); }, FailsWith("another network"));
    EXPECT_THAT([&] { train(config(recipe, "broken", {"seed=1"})); }, FailsWith("another seed"));
    for (const char* out : {"broken", "unbroken"}) std::filesystem::remove_all(folder_ / out);
  }
}

TEST_F(Training, AModelKeepsTheCarryThatItWasTrainedWith) {
  EXPECT_EQ(carry_of(train(config(kCorrection, "first", {"steps=10", "carry=0.4"}))), 0.4);
  EXPECT_THAT([&] { train(config(kCorrection, "first")); }, FailsWith("another carry"));
  const std::string start = "start_from=" + (folder_ / "first/model.safetensors").string();
  EXPECT_EQ(carry_of(train(config(kCorrection, "second", {"steps=10", start}))), 0.4);
  EXPECT_THAT([&] { config(kPositions, "out", {"carry=0.4"}); }, FailsWith("only to the correction head"));
}

TEST_F(Training, ALossThatIsNotFiniteKeepsTheLastCheckpoint) {
  train(config(kPositions, "out", {"steps=10"}));
  const std::string model = model_in("out"), checkpoint = contents_of(folder_ / "out/checkpoint.safetensors");
  EXPECT_THAT([&] { train(config(kPositions, "out", {"learning_rate=1e25"})); }, FailsWith("not finite", "is kept"));
  EXPECT_TRUE(model_in("out") == model);
  EXPECT_TRUE(contents_of(folder_ / "out/checkpoint.safetensors") == checkpoint);
}

TEST_F(Training, TheSecondStageAddsTheCcdLoss) {
  auto rounds = rounds_of(config(kPositions, "out"));
  EXPECT_FALSE(rounds[0].numbers.contains("round/ccd"));
  EXPECT_GT(rounds[2].numbers["round/ccd"], 0);
}

TEST_F(Training, FineTunesTheAuthorsCheckpoint) {
  const std::string theirs = MUSLIN_SOURCE_DIR "/tests/data/golden/block2.pt";
  const Overrides changes{"data=" + (folder_ / "data").string(), "out=" + (folder_ / "out").string(), "steps=2",
                          "start_from=" + theirs};
  train(TrainingConfig::load(MUSLIN_SOURCE_DIR "/configs/paper.toml", changes));
  Model::load(theirs).save(folder_ / "before.safetensors");
  const TensorFile after = read_safetensors(folder_ / "out/model.safetensors");
  double moved = 0;
  for (const auto& [name, tensor] : read_safetensors(folder_ / "before.safetensors").tensors) {
    for (size_t i = 0; i < tensor.values.size(); ++i)
      moved = std::max<double>(moved, std::abs(tensor.values[i] - after.tensors.at(name).values[i]));
  }
  // Adam moves a weight by at most about the rate, which is 1e-4 and then half that.
  EXPECT_NEAR(moved, 1.5e-4, 0.2e-4);
  EXPECT_THAT([&] { train(TrainingConfig::load(MUSLIN_SOURCE_DIR "/configs/compact.toml", changes)); },
              FailsWith("configs/paper.toml"));
}

TEST_F(Training, EveryAblationLearnsAndRollsOut) {
  const Trajectory truth = read_trajectory(folder_ / "data/sim_00001.npz");
  int index = 0;
  for (const char* ablation :
       {"network={latents=0}", "network={latents=0, layers=0}", "network={decoder_graph_layers=0}",
        "network={history=2}", "network={block=3}", "network={block=2, history=1}"}) {
    for (const char* recipe : {kPositions, kCorrection}) {
      if (recipe == kCorrection && index >= 6) continue;
      const TrainingConfig settings = config(recipe, std::to_string(index++), {ablation, "steps=10"});
      const Model model = train(settings);
      Model::load(settings.out / "model.safetensors");
      const auto roll_out = [&](const Model& with) {
        return simulate(truth, 16, {.model = with, .guard = false}).trajectory.cloth;
      };
      Model untrained = Model::random(model.config(), 0);
      untrained.notes = model.notes;
      EXPECT_NE(roll_out(model).back(), roll_out(untrained).back()) << ablation;
    }
  }
}

TEST_F(Training, MixedPrecisionFollowsFullPrecision) {
  for (const char* recipe : {kPositions, kCorrection}) {
    const auto loss = [&](const std::string& mixed) {
      std::filesystem::remove_all(folder_ / "out");
      return rounds_of(config(recipe, "out", {"steps=5", "mixed_precision=" + mixed}))[0].numbers["round/loss"];
    };
    const double full = loss("false"), mixed = loss("true");
    EXPECT_NE(mixed, full);
    EXPECT_NEAR(mixed, full, 0.03 * full);
  }
}

TEST_F(Training, StepsOnTheGpuAsOnTheCpu) {
  if (!has_gpu()) GTEST_SKIP() << "no GPU";
  for (const char* recipe : {kPositions, kCorrection}) {
    const auto loss = [&](Device device, const std::string& mixed) {
      std::filesystem::remove_all(folder_ / "out");
      TrainingConfig settings = config(recipe, "out", {"steps=20", "warm_up_steps=0", "mixed_precision=" + mixed});
      settings.device = device;
      return rounds_of(settings)[0].numbers["round/loss"];
    };
    const double full = loss(Device::cuda, "false"), mixed = loss(Device::cuda, "true");
    const double expected = loss(Device::cpu, "false");
    EXPECT_NEAR(full, expected, 0.002 * expected);
    EXPECT_NE(mixed, full);
    EXPECT_NEAR(mixed, expected, 0.05 * expected);
  }
}

TEST_F(Training, ASubdividedRolloutsLabelsHaveTheirOwnPatches) {
  const TrainingConfig settings = config(kCorrection, "out",
                                         {"data=" + (folder_ / "data/sim_00001.npz").string(), "network.patches=100",
                                          "labels={rollouts=1, subdivided=1, rollout_frames=1, solved=1, recorded=1}"});
  const TrainingRuns runs(settings, {});
  Replay replay(runs.train, settings, 100, {}, 0);
  replay.label_ahead(0, Features::new_model(settings.network(), 0));
  replay.label(0, Features::new_model(settings.network(), 0));
  EXPECT_EQ(replay.size(), 2);
  ASSERT_LT(runs.train[0].read().rest.vertices.size(), 100);
  const Replay resumed(runs.train, settings, 100, {}, 1);
  for (const Replay::Draw& draw : resumed.batch(0)) {
    EXPECT_EQ(draw.sample->patch_count(), 100);
    EXPECT_EQ(draw.patches->places.size(), 100);
  }
}

TEST_F(Training, WindowsAreTheRunsFramesMovedRigidlyAndGrowWithTheSchedule) {
  const TrainingConfig settings = config(kPositions, "out", {"data=" + (folder_ / "data/sim_00000.npz").string()});
  const TrainingRuns runs(settings, {});
  const Trajectory whole = runs.train[0].read();
  const auto reach = [](const Trajectory& run, size_t frame) {
    return (run.cloth[frame][5] - run.collider[0][0]).norm();
  };
  WindowStream stream(runs.train, settings, settings.network(), {}, 0);
  for (int step = 0; step < 30; ++step) {
    const Window window = stream.next()[1];
    ASSERT_EQ(window.run.cloth.size(), 2 + std::min(2, step / 10));
    int matches = 0;
    for (size_t first = 0; first + 1 < whole.cloth.size(); ++first) {
      const float speed = to_frame(whole.displacement_at(first))[5].norm();
      matches += std::abs(reach(whole, first + 1) - reach(window.run, 1)) < 1e-6 &&
                 std::abs(to_frame(window.run.displacement_at(0))[5].norm() - speed) < 1e-6;
    }
    EXPECT_EQ(matches, 1);
    EXPECT_NE(window.run.collider[0], whole.collider[0]);
    double squares = 0;
    for (const Eigen::Vector3f& noise : difference(window.given[0], window.run.cloth[0]))
      squares += noise.squaredNorm();
    EXPECT_NEAR(std::sqrt(squares / (3 * 144)), 0.001, 0.00015);
  }
}

TEST_F(Training, SplitsEightToOneToOneAndPassesOverWhatIsMissingOrBroken) {
  for (int index = 2; index < 20; ++index)
    std::filesystem::copy(folder_ / "data/sim_00001.npz", folder_ / fmt::format("data/sim_{:05}.npz", index));
  std::vector<std::string> notices;
  const auto split = [&](const Overrides& overrides) {
    return TrainingRuns(config(kPositions, "out", overrides),
                        [&](const std::string& notice) { notices.push_back(notice); });
  };
  const TrainingRuns seeded = split({});
  EXPECT_EQ(std::tuple(seeded.train.size(), seeded.val.size(), seeded.test.size()), std::tuple(16, 2, 2));
  EXPECT_NE(split({"seed=1"}).test[0].path, seeded.test[0].path);

  seeded.write_split(folder_ / "theirs.json");
  std::filesystem::remove(seeded.train[0].path);
  std::filesystem::resize_file(seeded.train[1].path, 5000);
  const TrainingRuns partial = split({"split=" + (folder_ / "theirs.json").string(), "seed=1"});
  EXPECT_EQ(partial.train.size(), 14);
  EXPECT_EQ(partial.test[1].path, seeded.test[1].path);
  EXPECT_THAT(notices, testing::ElementsAre(testing::HasSubstr(seeded.train[1].path.filename())));
}

TEST_F(Training, ABadSettingIsNamed) {
  const auto with = [&](const std::string& change) { return [&, change] { config(kCorrection, "out", {change}); }; };
  EXPECT_THAT(with("learnig_rate=1"), FailsWith("no setting 'learnig_rate'; the nearest is 'learning_rate'"));
  EXPECT_THAT(with("steps=1.5"), FailsWith("'steps' must be a whole number"));
  EXPECT_THAT(with("network.widht=8"), FailsWith("'network.width'"));
  EXPECT_THAT(with("loss.ccd_weight=8"), FailsWith("only to the positions head"));
  EXPECT_THAT([&] { config("seed = 1\nsteps =", "out"); }, FailsWith("recipe.toml line 2"));
  EXPECT_THAT([&] { config("seed = 1\n[labels]\nrolouts = 2", "out"); },
              FailsWith("recipe.toml line 3", "labels.rollouts"));
}

TEST(Schedule, IsThePapers) {
  const TrainingConfig paper = TrainingConfig::load(MUSLIN_SOURCE_DIR "/configs/paper.toml");
  EXPECT_EQ(paper.network(), NetworkConfig::paper());
  EXPECT_DOUBLE_EQ(paper.learning_rate_at(0), 1e-4);
  EXPECT_NEAR(paper.learning_rate_at(100'000), (1e-4 + 1e-7) / 2, 1e-15);
  EXPECT_NEAR(paper.learning_rate_at(200'000), 1e-7, 1e-15);
  EXPECT_EQ(rollout_at(paper.windows, 90'000), 3);
  EXPECT_EQ(rollout_at(paper.windows, 180'000), 5);
}

}  // namespace
}  // namespace muslin
