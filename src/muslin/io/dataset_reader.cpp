#include <algorithm>
#include <cmath>
#include <utility>

#include "muslin/io/dataset.hpp"
#include "muslin/io/npz.hpp"
#include "muslin/mesh/error.hpp"

namespace muslin {
namespace {

// One axis of an expected shape: a size, or a name for a size that is free.
struct Axis {
  Axis(int64_t size) : size(size), text(std::to_string(size)) {}
  Axis(const std::string_view& name) : text(name) {}
  std::optional<int64_t> size;
  std::string text;
};

constexpr std::string_view kFrames = "frames";
constexpr std::string_view kVertices = "vertices";
constexpr std::string_view kTriangles = "triangles";

// An archive read as the schema's types.
class DatasetFile {
 public:
  explicit DatasetFile(const std::filesystem::path& path) : name_(path.string()), archive_(path) {}

  const NpzReader& archive() const { return archive_; }
  bool is_empty(const std::string& array) const { return element_count(archive_.shape(array)) == 0; }

  [[noreturn]] void fail(const std::string& array, std::string_view cause) const {
    throw Error("{}: array '{}' {}", name_, array, cause);
  }

  Shape checked_shape(const std::string& array, const std::vector<Axis>& expected) const {
    Shape shape = archive_.shape(array);
    const auto matches = [](int64_t size, const Axis& axis) { return axis.size.value_or(size) == size; };
    if (std::ranges::equal(shape, expected, matches)) return shape;
    std::vector<std::string> axes(expected.size());
    std::ranges::transform(expected, axes.begin(), &Axis::text);
    fail(array, fmt::format("has shape {}, not ({})", shape_text(shape), fmt::join(axes, ", ")));
  }

  template <class T>
  std::vector<T> finite_values(const std::string& array, Rows rows = {}) const {
    std::vector<T> values = archive_.read<T>(array, rows);
    const auto bad = std::ranges::find_if(values, [](T value) { return !std::isfinite(static_cast<float>(value)); });
    if (bad == values.end()) return values;
    Shape index = archive_.shape(array);
    int64_t rest = bad - values.begin();
    for (auto axis = index.rbegin(); axis != index.rend(); ++axis) {
      const int64_t size = std::exchange(*axis, rest % *axis);
      rest /= size;
    }
    if (!index.empty()) index[0] += rows.first;
    const char* what = std::isnan(*bad) ? "a NaN" : "a value too large for float32";
    fail(array, fmt::format("holds {} at [{}]", what, fmt::join(index, ", ")));
  }

  double scalar(const std::string& array) const {
    const Shape shape = archive_.shape(array);
    if (element_count(shape) != 1) fail(array, fmt::format("has shape {}, not one number", shape_text(shape)));
    return finite_values<double>(array)[0];
  }

  // The last frame holds.
  std::vector<Frame> frames(const std::string& array, const Axis& vertices, Rows rows) const {
    const Shape shape = checked_shape(array, {kFrames, vertices, 3});
    if (is_empty(array)) fail(array, fmt::format("is empty: its shape is {}", shape_text(shape)));
    rows = Rows{std::min(rows.first, shape[0] - 1), rows.count}.within(shape[0]);
    const std::vector<float> values = finite_values<float>(array, rows);
    std::vector<Frame> frames(rows.count, Frame(shape[1]));
    const float* next = values.data();
    for (Frame& frame : frames) {
      for (Eigen::Vector3f& point : frame) point = Eigen::Vector3f(std::exchange(next, next + 3));
    }
    return frames;
  }

  Triangles triangles(const std::string& array, size_t vertex_count) const {
    if (is_empty(array)) return {};
    Triangles triangles(checked_shape(array, {kTriangles, 3})[0]);
    const std::vector<int32_t> corners = indices(array, vertex_count, 3);
    for (size_t i = 0; i < corners.size(); ++i) triangles[i / 3][i % 3] = corners[i];
    return triangles;
  }

  // Empty if it is absent.
  std::vector<int> vertex_list(const std::string& array, size_t vertex_count) const {
    if (!archive_.has(array) || is_empty(array)) return {};
    checked_shape(array, {kVertices});
    return indices(array, vertex_count, 1);
  }

 private:
  std::vector<int32_t> indices(const std::string& array, size_t vertex_count, size_t columns) const {
    std::vector<int32_t> values = archive_.read<int32_t>(array);
    for (size_t i = 0; i < values.size(); ++i) {
      if (values[i] < 0 || std::cmp_greater_equal(values[i], vertex_count)) {
        fail(array, fmt::format("refers to vertex {} in row {}, but there are {} vertices, counted from 0", values[i],
                                i / columns, vertex_count));
      }
    }
    return values;
  }

  std::string name_;
  NpzReader archive_;
};

Mesh read_rest_shape(const DatasetFile& file, int64_t vertex_count) {
  file.checked_shape("initial", {vertex_count, 6});
  const std::vector<double> initial = file.finite_values<double>("initial");
  Mesh rest;
  for (size_t row = 0; row < initial.size(); row += 6) {
    rest.vertices.emplace_back(&initial[row]);
    rest.uv.emplace_back(&initial[row + 3]);
  }
  if (std::ranges::all_of(rest.uv, [](const Vec2& uv) { return uv.isZero(0); })) rest.uv.clear();
  rest.triangles = file.triangles("triangles", vertex_count);
  if (rest.triangles.empty()) file.fail("triangles", "is empty");
  return rest;
}

Frame read_first_displacement(const DatasetFile& file, const Frame& cloth, int64_t frame) {
  const Shape shape = file.archive().shape("traj");
  Frame first;
  if (frame > 0) {
    first = difference(cloth, file.frames("traj", kVertices, {frame - 1, 1})[0]);
  } else if (file.archive().has("traj_vel")) {
    file.checked_shape("traj_vel", {shape[0], shape[1], 3});
    first = std::move(file.frames("traj_vel", kVertices, {0, 1})[0]);
  }
  if (std::ranges::all_of(first, [](const Eigen::Vector3f& moved) { return moved.isZero(0); })) return {};
  return first;
}

std::vector<Frame> read_poses(const DatasetFile& file, const std::string& array, const Axis& vertices,
                              int64_t cloth_frames, Rows rows) {
  std::vector<Frame> poses = file.frames(array, vertices, rows);
  if (const int64_t count = file.archive().shape(array)[0]; count > 1 && count < cloth_frames) {
    file.fail(array, fmt::format("has {} frames, fewer than the {} of 'traj'", count, cloth_frames));
  }
  if (std::ranges::all_of(poses, [&](const Frame& pose) { return pose == poses[0]; })) poses.resize(1);
  return poses;
}

void read_collider(const DatasetFile& file, int64_t cloth_frames, Rows rows, Trajectory& run) {
  run.collider = file.is_empty("collision_vertices")
                     ? std::vector<Frame>(1)
                     : read_poses(file, "collision_vertices", kVertices, cloth_frames, rows);
  run.collider_triangles = file.triangles("collision_triangles", run.collider[0].size());
  if (file.archive().has("collision_target") && !run.collider[0].empty()) {
    run.collider_target = read_poses(file, "collision_target", std::ssize(run.collider[0]), cloth_frames, rows);
  }
  if (file.archive().has("dt")) run.dt = file.scalar("dt");
  if (run.dt <= 0) file.fail("dt", fmt::format("is {}, but the time between frames must be positive", run.dt));
}

void read_pins(const DatasetFile& file, int64_t cloth_frames, Rows rows, Trajectory& run) {
  run.pins = file.vertex_list("pins", run.rest.vertices.size());
  run.attached = file.vertex_list("attached_pins", run.rest.vertices.size());
  if (file.archive().has("pin_target") && !file.is_empty("pin_target")) {
    run.pin_target = read_poses(file, "pin_target", std::ssize(run.pins), cloth_frames, rows);
  }
}

void read_materials(const DatasetFile& file, Trajectory& run) {
  if (file.archive().has("piece")) {
    const int64_t vertices = std::ssize(run.rest.vertices);
    file.checked_shape("piece", {vertices});
    run.pieces = file.archive().read<int32_t>("piece");
    const auto [least, most] = std::ranges::minmax(run.pieces);
    if (least < 0 || most >= vertices)
      file.fail("piece", fmt::format("runs from {} to {}; number the pieces from 0", least, most));
  }
  for (const std::string& array : file.archive().names()) {
    if (!array.starts_with(kMaterialPrefix)) continue;
    const auto count = static_cast<size_t>(element_count(file.archive().shape(array)).value_or(0));
    if (count != 1 && count != run.piece_count()) {
      file.fail(array,
                fmt::format("has {} values, not one number, or one for each of {} pieces", count, run.piece_count()));
    }
    run.material[array.substr(kMaterialPrefix.size())] = file.finite_values<double>(array);
  }
}

}  // namespace

std::vector<Frame> read_cloth_frames(const std::filesystem::path& path) {
  return DatasetFile(path).frames("traj", kVertices, {});
}

int64_t frames_in(const std::filesystem::path& path) {
  return DatasetFile(path).checked_shape("traj", {kFrames, kVertices, 3})[0];
}

Trajectory read_trajectory(const std::filesystem::path& path, Rows frames) {
  const DatasetFile file(path);
  Trajectory run;
  run.cloth = file.frames("traj", kVertices, frames);
  run.rest = read_rest_shape(file, std::ssize(run.cloth[0]));
  run.first_displacement = read_first_displacement(file, run.cloth[0], frames.first);
  const int64_t cloth_frames = file.archive().shape("traj")[0];
  read_collider(file, cloth_frames, frames, run);
  read_pins(file, cloth_frames, frames, run);
  read_materials(file, run);
  return run;
}

Trajectory read_animated_collider(const std::filesystem::path& path) {
  Trajectory run;
  read_collider(DatasetFile(path), 0, {}, run);
  return run;
}

}  // namespace muslin
