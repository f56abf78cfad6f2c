#include <sys/resource.h>
#include <sys/stat.h>

#include <csignal>

#include "muslin/io/dataset.hpp"
#include "muslin/io/file.hpp"
#include "muslin/io/obj.hpp"
#include "muslin/io/safetensors.hpp"
#include "support/files.hpp"

namespace muslin {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;

// While it lives, writes fail past 1,000 bytes a file, as on a full disk.
class FullDisk {
 public:
  FullDisk() : handler_(std::signal(SIGXFSZ, SIG_IGN)) {
    getrlimit(RLIMIT_FSIZE, &before_);
    const rlimit small{1000, before_.rlim_max};
    setrlimit(RLIMIT_FSIZE, &small);
  }
  ~FullDisk() {
    setrlimit(RLIMIT_FSIZE, &before_);
    std::signal(SIGXFSZ, handler_);
  }

 private:
  void (*handler_)(int);
  rlimit before_{};
};

auto on_full_disk(const std::function<void()>& write) {
  return [write] {
    const FullDisk full;
    write();
  };
}

TEST(StagedOutput, ReplacesTheOutputOnlyOnCommit) {
  const ScratchFolder folder;
  const fs::path path = folder.write("out", "old");
  {
    const StagedOutput abandoned(path);
    std::ofstream(abandoned.path()) << "partial";
  }
  EXPECT_THAT(folder.listing(), ElementsAre("out"));
  StagedOutput output(path);
  std::ofstream(output.path()) << "new";
  EXPECT_EQ(contents_of(path), "old");
  output.commit();
  EXPECT_EQ(contents_of(path), "new");
}

TEST(StagedOutput, MakesFoldersAndWritesThroughLinks) {
  const ScratchFolder folder;
  write_file(folder / "a/b/out", "old");
  fs::create_symlink("a/b/out", folder / "link");
  write_file(folder / "link", "new");
  EXPECT_EQ(contents_of(folder / "a/b/out"), "new");
}

TEST(StagedOutput, CheckRefusesBadPathsAndCreatesNothing) {
  const ScratchFolder folder;
  folder.write("file", "x");
  mkfifo((folder / "pipe").c_str(), 0600);
  check_writable(folder / "new/out.npz");
  EXPECT_THAT([&] { check_writable(""); }, FailsWith("empty"));
  EXPECT_THAT([&] { check_writable(folder.path()); }, FailsWith("is a folder"));
  EXPECT_THAT([&] { check_writable(folder / "file/out.npz"); }, FailsWith("out.npz", "not a folder"));
  EXPECT_THAT([&] { check_writable(folder / "pipe"); }, FailsWith("not a regular file"));
  EXPECT_THAT([&] { check_writable(folder / std::string(300, 'x')); }, FailsWith("too long"));
  EXPECT_THAT(folder.listing(), ElementsAre("file", "pipe"));
}

TEST(StagedOutput, AFullDiskLeavesEveryWritersEarlierOutput) {
  const ScratchFolder folder;
  const fs::path path = folder.write("frame_0000.obj", "old");
  Trajectory run;
  run.rest = grid(20, 20, 1, 1);
  run.cloth = {to_frame(run.rest.vertices)};
  run.collider = {Frame()};
  const TensorFile weights{{{"w", {{1000}, std::vector<float>(1000)}}}, {}};
  const std::vector<Frame> small_then_large{Frame(3, {0, 0, 0}), run.cloth[0]};

  const auto refusal = FailsWith(folder.path().string(), "cannot write", "too large");
  EXPECT_THAT(on_full_disk([&] { write_trajectory(path, run); }), refusal);
  EXPECT_THAT(on_full_disk([&] { write_obj(path, run.rest); }), refusal);
  EXPECT_THAT(on_full_disk([&] { write_safetensors(path, weights); }), refusal);
  EXPECT_THAT(on_full_disk([&] {
                write_obj_sequence(folder.path(), {{0, 1, 2}}, {}, small_then_large.size(),
                                   [&](size_t frame) { return small_then_large[frame]; });
              }),
              refusal);
  EXPECT_THAT(folder.listing(), ElementsAre("frame_0000.obj"));
  EXPECT_EQ(contents_of(path), "old");
}

TEST(Leftovers, AreRemovedOnlyForTheOutputsNamed) {
  const ScratchFolder folder;
  const StagedOutput killed(folder / "ours.npz");
  const StagedOutput running(folder / "theirs.npz");
  for (const StagedOutput* output : {&killed, &running}) std::ofstream(output->path()) << "half";
  remove_unfinished(killed.path().parent_path(), std::array{folder / "ours.npz"});
  EXPECT_FALSE(fs::exists(killed.path()));
  EXPECT_TRUE(fs::exists(running.path()));
}

}  // namespace
}  // namespace muslin
