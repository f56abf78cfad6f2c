#include "muslin/io/obj.hpp"

#include <iterator>
#include <numbers>
#include <numeric>

#include "muslin/io/polygon.hpp"
#include "muslin/mesh/random.hpp"
#include "support/files.hpp"

namespace muslin {
namespace {

namespace fs = std::filesystem;
using namespace std::string_literals;
using testing::ElementsAre;

const std::string kThreeVertices = "v 0 0 0\nv 1.5 0 0\nv 0 -2 0\n";

Mesh read_text(const std::string& text) { return read_obj(ScratchFolder().write("mesh.obj", text)); }

// Overlapping or overturned triangles make this larger than the surface that they should cover.
double area(const Points& points, const Triangles& triangles) {
  double sum = 0;
  for (const Triangle& triangle : triangles) sum += area_normal(points, triangle).norm() / 2;
  return sum;
}

TEST(Obj, EverySpellingReadsLikeACleanFile) {
  for (const std::string& text : {
           kThreeVertices + "f 1 2 3",
           "\xEF\xBB\xBF" + kThreeVertices + "f 1 2 3\n",
           "v 0 0 0\r\nv 1.5 0 0\r\nv 0 -2 0\r\n\r\nf 1 2 3\r\n"s,
           "v 0 0 0\rv 1.5 0 0\rv 0 -2 0\rf 1 2 3\r"s,
           " v\t0 0. .0\nv +15E-1 0 0 # note\nv 0 -2e+00 0 1\nf 1 2 3 # note\n"s,
           "v 0 0 0 1 0 0\nv 1.5 0 0 0 1 0\nv 0 -2 0 0 0 1\nvn nan nan nan\nf 1//1 2//1 3//1\n"s,
           "mtllib C:\\absent\\\n" + kThreeVertices + "usemtl red\ns off\nl 1 2\nf -3 -2 -1\n",
           "f 1 2 3\n" + kThreeVertices,
           kThreeVertices + "f 1 \\\r\n 2\\\n3\n",
           kThreeVertices + "f 1 2 3\n\0\n"s,
       }) {
    const Mesh mesh = read_text(text);
    EXPECT_THAT(mesh.vertices, ElementsAre(Vec3(0, 0, 0), Vec3(1.5, 0, 0), Vec3(0, -2, 0))) << text;
    EXPECT_THAT(mesh.triangles, ElementsAre(Triangle{0, 1, 2})) << text;
  }
}

TEST(Obj, MergesObjectsAndKeepsLooseAndRepeatedVertices) {
  const Mesh mesh = read_text("o a\nv 9 9 9\n" + kThreeVertices + "f -1 -2 -3\no b\n" + kThreeVertices + "f -3 -2 -1");
  EXPECT_EQ(mesh.vertices.size(), 7);
  EXPECT_THAT(mesh.triangles, ElementsAre(Triangle{3, 2, 1}, Triangle{4, 5, 6}));
}

TEST(Obj, KeepsUvsOnlyWithoutSeams) {
  const std::string mapped = kThreeVertices + "vt 0 1\nvt 1 0\nvt 0.5 0.5\nvt 0 1\nf 1/3 2/2 3/1\n";
  EXPECT_THAT(read_text(mapped + "f 3/4 2/2 1/3").uv, ElementsAre(Vec2(0.5, 0.5), Vec2(1, 0), Vec2(0, 1)));
  EXPECT_TRUE(read_text(mapped + "f 3/2 2/2 1/3").uv.empty());
  EXPECT_TRUE(read_text(mapped + "f 3 2 1").uv.empty());
}

TEST(Obj, NamesTheLineAndTheCause) {
  const std::vector<std::pair<std::string, std::string>> cases{{"v 1 x 3", "'x' is not a number"},
                                                               {"v 1 2 3cm", "'3cm' is not a number"},
                                                               {"v 1,5 2 3", "decimal points"},
                                                               {"v 1 2", "found 2 of 3"},
                                                               {"v nan 0 0", "finite"},
                                                               {"v 1e39 0 0", "finite"},
                                                               {"v1 2 3", "not an OBJ keyword"},
                                                               {"f 1 2", "this has 2"},
                                                               {"f 0 1 2", "counts from 1"},
                                                               {"f 1 2 4", "vertex 4, which does not exist"},
                                                               {"f 1 2 -4", "vertex -4"},
                                                               {"f 1 2 3.5", "not a face corner"},
                                                               {"f 1 2 4294967299", "not a face corner"}};
  for (const auto& bad : cases) {
    EXPECT_THAT([&] { read_text(kThreeVertices + "\r\n" + bad.first); }, FailsWith("mesh.obj:5: ", bad.second));
  }
}

TEST(Obj, RefusesWhatIsNotAMesh) {
  const ScratchFolder folder;
  EXPECT_THAT([&] { read_obj(folder / "absent.obj"); }, FailsWith("absent.obj", "No such file"));
  EXPECT_THAT([&] { read_obj(folder.path()); }, FailsWith("is a folder"));
  EXPECT_THAT([] { read_text(""); }, FailsWith("mesh.obj", "empty"));
  EXPECT_THAT([] { read_text("glTF\x02\0\0\0"s); }, FailsWith("mesh.obj", "binary"));
  EXPECT_THAT([] { read_text(kThreeVertices); }, FailsWith("mesh.obj", "no faces"));
}

TEST(Obj, ReadsOtherPeoplesFiles) {
  if (!fs::exists(shared_asset(""))) GTEST_SKIP() << "no shared assets";
  int files = 0;
  for (const fs::path& path : fs::recursive_directory_iterator(shared_asset(""))) {
    if (path.extension() != ".obj") continue;
    ++files;
    size_t vertices = 0;
    size_t triangles = 0;
    std::ifstream stream(path);
    for (std::string line; std::getline(stream, line);) {
      std::istringstream split(line);
      const std::vector<std::string> words(std::istream_iterator<std::string>{split}, {});
      if (words.empty()) continue;
      if (words[0] == "v") ++vertices;
      if (words[0] == "f") triangles += words.size() - 3;
    }
    const Mesh mesh = read_obj(path);
    EXPECT_EQ(mesh.vertices.size(), vertices) << path;
    EXPECT_EQ(mesh.triangles.size(), triangles) << path;
  }
  EXPECT_GT(files, 0);
}

TEST(Polygon, CoversRandomStarsExactly) {
  Random random(1);
  for (int trial = 0; trial < 300; ++trial) {
    const int count = trial == 0 ? 400 : random.integer(4, 20);
    const Eigen::AngleAxisd turn(2, random.direction());
    Points points;
    for (int i = 0; i < count; ++i) {
      const double angle = 2 * std::numbers::pi * i / count;
      points.push_back(turn * (random.uniform(0.05, 1) * Vec3(std::cos(angle), std::sin(angle), 0)));
    }
    double fan_area = 0;
    for (int i = 0; i < count; ++i) fan_area += points[i].cross(points[(i + 1) % count]).norm() / 2;
    std::vector<int> corners(count);
    std::ranges::iota(corners, 0);
    ASSERT_NEAR(area(points, triangulate_polygon(points, corners)), fan_area, 1e-12) << trial;
  }
}

TEST(Polygon, LeavesAHoleOpenAndMakesNoSliverOfAStraightSide) {
  const Points points{{0, 0, 0}, {3, 0, 0}, {3, 3, 0}, {0, 3, 0},  {1, 1, 0},
                      {1, 2, 0}, {2, 2, 0}, {2, 1, 0}, {0.1, 0, 0}};
  const Triangles triangles = triangulate_polygon(points, std::vector{0, 8, 1, 2, 3, 0, 4, 5, 6, 7, 4});
  EXPECT_NEAR(area(points, triangles), 8, 1e-12);
  for (const Triangle& triangle : triangles) EXPECT_GT(area_normal(points, triangle).z(), 0.01);
}

TEST(Obj, WritesShortestNumbersAndUvs) {
  const ScratchFolder folder;
  write_obj(folder / "a.obj", {{{0.1, 0, 0}, {1, 0, 0}, {0, -2, 0}}, {{0, 2, 1}}, {{0, 0}, {1, 0}, {0, 0.5}}});
  EXPECT_EQ(contents_of(folder / "a.obj"), "v 0.1 0 0\nv 1 0 0\nv 0 -2 0\nvt 0 0\nvt 1 0\nvt 0 0.5\nf 1/1 3/3 2/2\n");
}

TEST(Obj, SequenceKeepsEveryBitOfEveryFrame) {
  const ScratchFolder folder;
  Random random(2);
  std::vector<Frame> frames(12);
  for (Frame& frame : frames) {
    for (int v = 0; v < 50; ++v) frame.emplace_back(random.in_cube(random.log_uniform(1e-8, 1e8)).cast<float>());
  }
  write_obj_sequence(folder / "run", {{0, 1, 2}}, {}, frames.size(), [&](size_t frame) { return frames[frame]; });
  for (size_t i = 0; i < frames.size(); ++i) {
    EXPECT_EQ(to_frame(read_obj(folder / fmt::format("run/frame_{:04}.obj", i)).vertices), frames[i]);
  }
}

TEST(Obj, SequenceRemovesItsOwnStaleFramesAndNothingElse) {
  const ScratchFolder folder;
  write_obj_sequence(folder.path(), {{0, 1, 2}}, {}, 4, [](size_t) { return Frame(3, {1, 1, 1}); });
  fs::rename(folder / "frame_0002.obj", folder / "frame_0002_best.obj");
  folder.write("frame_0007.obj", "the user's own frame, which is longer than our mark");
  folder.write("notes", "x");
  write_obj_sequence(folder.path(), {{0, 1, 2}}, {}, 1, [](size_t) { return Frame(3, {2, 2, 2}); });
  EXPECT_THAT(folder.listing(), ElementsAre("frame_0000.obj", "frame_0002_best.obj", "frame_0007.obj", "notes"));
  EXPECT_EQ(read_obj(folder / "frame_0000.obj").vertices[0].x(), 2);
}

}  // namespace
}  // namespace muslin
