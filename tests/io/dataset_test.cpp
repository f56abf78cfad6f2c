#include "muslin/io/dataset.hpp"

#include <cmath>

#include "muslin/io/file.hpp"
#include "muslin/io/npz.hpp"
#include "support/files.hpp"

namespace muslin {
namespace {

using testing::ElementsAre;
using testing::ElementsAreArray;

struct Array {
  Shape shape;
  std::vector<double> values;
};

// Starts from the fewest arrays that make a run: one triangle for three frames, beside a still triangle.
class Dataset : public testing::Test {
 protected:
  static Array filled(const Shape& shape, double value) {
    return {shape, std::vector<double>(*element_count(shape), value)};
  }

  Trajectory read_with(std::map<std::string, Array> changes) const {
    changes.insert(arrays_.begin(), arrays_.end());
    std::vector<NpzArray> entries;
    for (const auto& [name, array] : changes) {
      const auto piece = [bytes = std::string(raw_bytes(array.values))](size_t) { return bytes; };
      entries.push_back({name, "<f8", array.shape, 1, piece});
    }
    write_npz(path_, entries);
    return read_trajectory(path_);
  }

  void expect_refusal(const std::string& name, const Array& array, const std::string& cause) const {
    EXPECT_THAT([&] { read_with({{name, array}}); }, FailsWith("run.npz: array '" + name + "'", cause));
  }

  ScratchFolder folder_;
  std::filesystem::path path_ = folder_ / "run.npz";
  std::map<std::string, Array> arrays_{{"initial", filled({3, 6}, 0)},
                                       {"traj", filled({3, 3, 3}, 1)},
                                       {"triangles", {{1, 3}, {0, 1, 2}}},
                                       {"collision_vertices", filled({3, 3, 3}, 2)},
                                       {"collision_triangles", {{1, 3}, {2, 1, 0}}}};
};

Trajectory moving_run() {
  Trajectory run;
  run.rest = {{{0.1, 0, 0}, {1, 0, 0}, {0, 0, 1}}, {{0, 2, 1}}, {{0, 0}, {1, 0}, {0, 0.5}}};
  run.cloth = {Frame(3, {0, 4, 0}), Frame(3, {0, 3, 0}), Frame(3, {0, 1, 0})};
  run.first_displacement = Frame(3, {0, -0.5, 0});
  run.collider = {{{1, 2, 3}, {4, 5, 6}, {7, 8, 9}}, {{1, 2, 3}, {4, 5, 6}, {7, 8, 10}}};
  run.collider_target = {Frame(3, {5, 5, 5})};
  run.collider_triangles = {{2, 0, 1}};
  run.dt = 0.01;
  run.material = {{"friction", {0.3}}, {"density", {0.1, 0.2}}};
  run.pieces.assign(run.rest.vertices.size(), 0);
  run.pieces.back() = 1;
  run.pins = {2};
  run.attached = {0, 1};
  run.pin_target = {Frame(1, {1, 2, 3})};
  return run;
}

TEST_F(Dataset, WritesTheSchemasArrays) {
  write_trajectory(path_, moving_run());
  const NpzReader file(path_);
  EXPECT_THAT(file.read<double>("initial"), ElementsAreArray<double>({0.1, 0, 0, 0, 0, 0,  //
                                                                      1, 0, 0, 1, 0, 0,    //
                                                                      0, 0, 1, 0, 0.5, 0}));
  const std::vector<float> moves = file.read<float>("traj_vel");
  EXPECT_THAT((std::array{moves[1], moves[10], moves[19]}), ElementsAre(-0.5, -1, -2));
  std::vector<float> collider_moves(27);
  collider_moves[17] = 1;
  EXPECT_EQ(file.read<float>("collision_vel"), collider_moves);
  EXPECT_THAT(file.shape("collision"), ElementsAre(3, 1, 9));
  EXPECT_THAT(file.read<float>("collision"), ElementsAreArray({7, 8, 9,  1, 2, 3, 4, 5, 6,  //
                                                               7, 8, 10, 1, 2, 3, 4, 5, 6,  //
                                                               7, 8, 10, 1, 2, 3, 4, 5, 6}));
  EXPECT_THAT(file.read<int>("edges"), ElementsAre(0, 1, 0, 2, 1, 2));
  EXPECT_THAT(file.shape("collision_edges"), ElementsAre(3, 2));
  EXPECT_THAT(file.read<double>("material_friction"), ElementsAre(0.3));
}

TEST_F(Dataset, ReadsBackAllThatItWrote) {
  const Trajectory run = moving_run();
  write_trajectory(path_, run);
  const Trajectory back = read_trajectory(path_);
  EXPECT_EQ(back.rest.vertices, run.rest.vertices);
  EXPECT_EQ(back.rest.triangles, run.rest.triangles);
  EXPECT_EQ(back.rest.uv, run.rest.uv);
  EXPECT_EQ(back.cloth, run.cloth);
  EXPECT_EQ(back.first_displacement, run.first_displacement);
  EXPECT_EQ(back.collider, Track({run.collider[0], run.collider[1], run.collider[1]}));
  EXPECT_EQ(back.collider_target, run.collider_target);
  EXPECT_EQ(back.collider_triangles, run.collider_triangles);
  EXPECT_EQ(back.dt, run.dt);
  EXPECT_EQ(back.material, run.material);
  EXPECT_EQ(std::tie(back.pieces, back.pins, back.attached, back.pin_target),
            std::tie(run.pieces, run.pins, run.attached, run.pin_target));

  write_trajectory(folder_ / "again.npz", back);
  EXPECT_EQ(contents_of(folder_ / "again.npz"), contents_of(path_));
}

TEST_F(Dataset, NeedsOnlyFiveArraysAndNeverReadsTheCorners) {
  const Trajectory run = read_with({{"collision", filled({1}, NAN)}});
  EXPECT_EQ(run.cloth.size(), 3);
  EXPECT_EQ(run.collider, Track{Frame(3, {2, 2, 2})});
  EXPECT_TRUE(run.rest.uv.empty());
  EXPECT_TRUE(run.first_displacement.empty());
  EXPECT_EQ(run.dt, 1.0 / 60);
}

TEST_F(Dataset, ColliderMayOutlastTheCloth) {
  Array poses = filled({5, 3, 3}, 2);
  poses.values.back() = 3;
  write_trajectory(path_, read_with({{"collision_vertices", poses}}));
  EXPECT_EQ(read_trajectory(path_).collider.size(), 5);
}

TEST_F(Dataset, ColliderMayBeEmpty) {
  write_trajectory(path_, read_with({{"collision_vertices", {{0}, {}}}, {"collision_triangles", {{0}, {}}}}));
  EXPECT_THAT(NpzReader(path_).shape("collision_vertices"), ElementsAre(3, 0, 3));
  EXPECT_EQ(read_trajectory(path_).collider, Track{Frame()});
}

TEST_F(Dataset, NamesTheArrayAndTheCause) {
  Array with_nan = filled({3, 3, 3}, 1);
  with_nan.values[9 * 2 + 3 * 1] = NAN;
  expect_refusal("traj", with_nan, "a NaN at [2, 1, 0]");
  expect_refusal("traj", filled({3, 3, 3}, 1e300), "too large");
  expect_refusal("traj", filled({3, 9}, 1), "(3, 9), not (frames, vertices, 3)");
  expect_refusal("traj", filled({0, 3, 3}, 1), "is empty");
  expect_refusal("traj_vel", filled({2, 3, 3}, 1), "not (3, 3, 3)");
  expect_refusal("initial", filled({4, 6}, 1), "not (3, 6)");
  expect_refusal("triangles", {{2, 3}, {0, 1, 2, 1, 2, 3}}, "vertex 3 in row 1");
  expect_refusal("triangles", filled({1, 4}, 0), "not (triangles, 3)");
  expect_refusal("triangles", filled({0, 3}, 0), "is empty");
  expect_refusal("collision_triangles", {{1, 3}, {0, -1, 2}}, "vertex -1");
  expect_refusal("collision_vertices", filled({2, 3, 3}, 1), "2 frames, fewer than the 3");
  expect_refusal("collision_target", filled({3, 4, 3}, 1), "not (frames, 3, 3)");
  expect_refusal("dt", filled({}, 0), "positive");
  expect_refusal("material_friction", filled({3}, 1), "not one number");
  expect_refusal("pins", filled({1}, 99), "vertex 99");
  expect_refusal("piece", filled({1}, 0), "has shape");
  arrays_.erase("initial");
  EXPECT_THAT([&] { read_with({}); }, FailsWith("run.npz: array 'initial' is missing"));
}

}  // namespace
}  // namespace muslin
