#include "muslin/io/checked_arrays.hpp"

namespace muslin {
namespace {

class Archive : public ArraySource {
 public:
  explicit Archive(const std::filesystem::path& path) : reader_(path) {}

  std::vector<std::string> names() const override { return reader_.names(); }
  Shape shape(const std::string& name) const override { return reader_.shape(name); }
  void visit_rows(const std::string& name, Rows rows, const RowVisitor& visit) const override {
    reader_.visit_rows(name, rows, visit);
  }
  void read(const std::string& name, std::vector<double>& values) const override {
    values = reader_.read<double>(name);
  }
  void read(const std::string& name, std::vector<int32_t>& values) const override {
    values = reader_.read<int32_t>(name);
  }

 private:
  NpzReader reader_;
};

Mesh read_rest_shape(const CheckedArrays& file, int64_t vertex_count) {
  file.checked_shape("initial", {vertex_count, 6});
  const std::vector<double> initial = file.finite_values("initial");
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

Frame read_first_displacement(const CheckedArrays& file, const Frame& cloth, int64_t frame) {
  const Shape shape = file.shape("traj");
  Frame first;
  if (frame > 0) {
    first = difference(cloth, file.frames("traj", kVertices, {frame - 1, 1})[0]);
  } else if (file.has("traj_vel")) {
    file.checked_shape("traj_vel", {shape[0], shape[1], 3});
    first = file.frames("traj_vel", kVertices, {0, 1}).front();
  }
  if (std::ranges::all_of(first, [](const Eigen::Vector3f& moved) { return moved.isZero(0); })) return {};
  return first;
}

Track read_poses(const CheckedArrays& file, const std::string& array, const Axis& vertices, int64_t cloth_frames,
                 Rows rows) {
  if (const int64_t count = file.track_shape(array, vertices)[0]; count > 1 && count < cloth_frames) {
    file.fail(array, fmt::format("has {} frames, fewer than the {} of 'traj'", count, cloth_frames));
  }
  Track poses = file.frames(array, vertices, rows);
  if (poses.trimmed().size() == 1) poses.resize(1);
  return poses;
}

void read_dt(const CheckedArrays& file, Trajectory& run) {
  if (file.has("dt")) run.dt = file.scalar("dt");
  if (run.dt <= 0) file.fail("dt", fmt::format("is {}, but the time between frames must be positive", run.dt));
}

void read_collider(const CheckedArrays& file, int64_t cloth_frames, Rows rows, Trajectory& run) {
  run.collider = file.is_empty("collision_vertices")
                     ? Track{Frame()}
                     : read_poses(file, "collision_vertices", kVertices, cloth_frames, rows);
  run.collider_triangles = file.triangles("collision_triangles", run.collider.vertices());
  if (file.has("collision_target") && !run.collider.front().empty()) {
    run.collider_target = read_poses(file, "collision_target", std::ssize(run.collider.front()), cloth_frames, rows);
  }
  read_dt(file, run);
}

void read_pins(const CheckedArrays& file, int64_t cloth_frames, Rows rows, Trajectory& run) {
  run.pins = file.vertex_list("pins", run.rest.vertices.size());
  run.attached = file.vertex_list("attached_pins", run.rest.vertices.size());
  if (file.has("pin_target") && !file.is_empty("pin_target")) {
    run.pin_target = read_poses(file, "pin_target", std::ssize(run.pins), cloth_frames, rows);
  }
}

void read_materials(const CheckedArrays& file, Trajectory& run) {
  if (file.has("piece")) {
    const int64_t vertices = std::ssize(run.rest.vertices);
    file.checked_shape("piece", {vertices});
    run.pieces = file.values<int32_t>("piece");
    const auto [least, most] = std::ranges::minmax(run.pieces);
    if (least < 0 || most >= vertices)
      file.fail("piece", fmt::format("runs from {} to {}; number the pieces from 0", least, most));
  }
  for (const std::string& array : file.names()) {
    if (!array.starts_with(kMaterialPrefix)) continue;
    const auto count = static_cast<size_t>(element_count(file.shape(array)).value_or(0));
    if (count != 1 && count != run.piece_count()) {
      file.fail(array,
                fmt::format("has {} values, not one number, or one for each of {} pieces", count, run.piece_count()));
    }
    run.material[array.substr(kMaterialPrefix.size())] = file.finite_values(array);
  }
}

void read_surroundings(const CheckedArrays& file, Surroundings& surroundings) {
  const auto vector = [&](const char* array) {
    file.checked_shape(array, {3});
    return Vec3(file.finite_values(array).data());
  };
  if (file.has("gravity")) surroundings.gravity = vector("gravity");
  if (file.has("wind")) surroundings.wind = vector("wind");
  if (file.has("settle")) surroundings.settle = file.scalar("settle");
  if (surroundings.settle < 0 || surroundings.settle > kLongestSettling)
    file.fail("settle", fmt::format("must be from 0 to {} s", kLongestSettling));
}

Authored read_authored(const CheckedArrays& file, size_t vertex_count) {
  Authored authored{file.vertex_list("authored_vertices", vertex_count), {}, {}};
  authored.triangles = file.triangles("authored_triangles", authored.sources.size());
  if (authored.triangles.empty()) file.fail("authored_triangles", "is empty");
  if (!file.has("authored_uv")) return authored;
  file.checked_shape("authored_uv", {kVertices, 2});
  const std::vector<double> uv = file.finite_values("authored_uv");
  for (size_t i = 0; i < uv.size(); i += 2) authored.uv.points.emplace_back(&uv[i]);
  file.checked_shape("authored_uv_triangles", {std::ssize(authored.triangles), 3});
  authored.uv.triangles = file.triangles("authored_uv_triangles", authored.uv.points.size());
  return authored;
}

}  // namespace

Track read_cloth_frames(const std::filesystem::path& path) {
  return CheckedArrays(Archive(path), path).frames("traj", kVertices, {});
}

int64_t frames_in(const std::filesystem::path& path) {
  return CheckedArrays(Archive(path), path).checked_shape("traj", {kFrames, kVertices, 3})[0];
}

Trajectory read_trajectory(const std::filesystem::path& path, Rows frames) {
  return read_trajectory(Archive(path), path, frames);
}

Trajectory read_trajectory(const ArraySource& arrays, const std::string& name, Rows frames) {
  const CheckedArrays file(arrays, name);
  Trajectory run;
  const Shape shape = file.track_shape("traj", kVertices);
  const int64_t cloth_frames = shape[0];
  run.rest = read_rest_shape(file, shape[1]);
  run.cloth = file.frames("traj", kVertices, frames);
  run.first_displacement = read_first_displacement(file, run.cloth.front(), frames.first);
  read_collider(file, cloth_frames, frames, run);
  read_pins(file, cloth_frames, frames, run);
  read_materials(file, run);
  read_surroundings(file, run.surroundings);
  if (frames.first > 0) run.surroundings.settle = 0;
  if (file.has("authored_vertices")) run.authored = read_authored(file, run.rest.vertices.size());
  return run;
}

Trajectory read_point_cache(const std::filesystem::path& path) {
  const Archive archive(path);
  const CheckedArrays file(archive, path);
  const char* points = file.has("vertices") ? "vertices" : "traj";
  if (!file.has(points) || (file.has("collision_vertices") && !file.is_empty("collision_vertices")))
    return read_animated_collider(path);
  Trajectory cache;
  cache.collider = read_poses(file, points, kVertices, 0, {});
  cache.collider_triangles = file.triangles(file.has("faces") ? "faces" : "triangles", cache.collider.vertices());
  read_dt(file, cache);
  return cache;
}

Trajectory read_animated_collider(const std::filesystem::path& path) {
  Trajectory run;
  read_collider(CheckedArrays(Archive(path), path), 0, {}, run);
  return run;
}

}  // namespace muslin
