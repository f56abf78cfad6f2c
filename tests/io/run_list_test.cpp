#include "muslin/io/run_list.hpp"

#include "support/files.hpp"

namespace muslin {
namespace {

using testing::ElementsAre;

class RunListTest : public testing::Test {
 protected:
  void SetUp() override {
    for (const char* name : {"a", "b"}) std::filesystem::create_directory(folder_ / name);
    for (const char* name :
         {"a/sim_1.npz", "a/sim_2.npz", "a/._sim_1.npz", "a/sim_1_processed_cloth_0.npz", "b/sim_1.npz"})
      folder_.write(name, "x");
  }

  ScratchFolder folder_;
};

TEST_F(RunListTest, AFolderGivesItsRunsInOrder) {
  EXPECT_THAT(run_names(runs_under(folder_.path())), ElementsAre("a/sim_1", "a/sim_2", "b/sim_1"));
  EXPECT_THAT(run_names(runs_under(folder_ / "b")), ElementsAre("sim_1"));
}

TEST_F(RunListTest, AListIsReadAsPeopleSaveItAndItsNamesNeverClimb) {
  const auto list = folder_.write("a/list.txt", "\xEF\xBB\xBF# mine\r\n sim_2.npz \r\n\r\n\"../b/sim_1\"");
  EXPECT_THAT(run_names(runs_listed_in(list)), ElementsAre("a/sim_2", "b/sim_1"));
  EXPECT_THAT([&] { runs_listed_in(folder_.write("list.txt", "a/sim_1\nsim_9")); },
              FailsWith("list.txt:2", "sim_9.npz"));
  EXPECT_THAT([&] { run_names(runs_listed_in(folder_.write("list.txt", "a/sim_1\n./a/sim_1"))); }, FailsWith("twice"));
}

TEST_F(RunListTest, ASplitPicksItsPartAndCountsWhatIsAbsent) {
  const RunList runs = runs_under(folder_.path());
  const auto split = folder_.write(
      "split.json",
      R"({"per_category": {"a": {"test": ["a/sim_2", "a/sim_7"], "val": ["a/sim_9"]}}, "test": ["b/sim_1"]})");
  const SplitPart test = runs_in_split(runs, split, "test");
  EXPECT_THAT(run_names(test.runs), ElementsAre("a/sim_2", "b/sim_1"));
  EXPECT_EQ(test.absent, 1);
  EXPECT_THAT([&] { runs_in_split(runs, split, "val"); }, FailsWith("split.json", "a/sim_9"));
  EXPECT_THAT([&] { runs_in_split(runs, split, "train"); }, FailsWith("no runs under 'train'"));
  EXPECT_THAT([&] { runs_in_split(runs, folder_.write("bad.json", R"({"test": 3})"), "test"); },
              FailsWith("bad.json", "not a split file"));
}

}  // namespace
}  // namespace muslin
