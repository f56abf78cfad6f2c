#include <array>

#include "muslin/io/dataset.hpp"
#include "muslin/io/file.hpp"
#include "muslin/io/npz.hpp"
#include "muslin/mesh/topology.hpp"

namespace muslin {
namespace {

// The schema repeats a still collider in every frame, and lists its corners again. Past this, neither is done.
constexpr double kMostRepeatedBytes = 1 << 30;

using FrameAt = std::function<Frame(size_t)>;

NpzArray whole_array(const std::string& name, const char* type, const Shape& shape, std::string_view bytes) {
  return {name, type, shape, 1, [copy = std::string(bytes)](size_t) { return copy; }};
}

// A lone value is a scalar.
NpzArray number_array(const std::string& name, const std::vector<double>& values) {
  return whole_array(name, "<f8", values.size() == 1 ? Shape() : Shape{std::ssize(values)}, raw_bytes(values));
}

template <size_t N>
NpzArray index_array(const std::string& name, const std::vector<std::array<int, N>>& rows) {
  return whole_array(name, "<i4", {std::ssize(rows), N}, raw_bytes(rows));
}

NpzArray frame_array(const std::string& name, const Shape& shape, const FrameAt& frame_at) {
  return {name, "<f4", shape, static_cast<size_t>(shape[0]),
          [frame_at](size_t frame) { return std::string(raw_bytes(frame_at(frame))); }};
}

NpzArray initial_array(const Mesh& rest) {
  std::vector<std::array<double, 6>> rows;
  for (size_t v = 0; v < rest.vertices.size(); ++v) {
    const Vec3& p = rest.vertices[v];
    const Vec2 uv = rest.uv.empty() ? Vec2(0, 0) : rest.uv[v];
    rows.push_back({p.x(), p.y(), p.z(), uv.x(), uv.y(), 0});
  }
  return whole_array("initial", "<f8", {std::ssize(rows), 6}, raw_bytes(rows));
}

Frame corners(const Frame& points, const Triangles& triangles) {
  Frame listed;
  listed.reserve(3 * triangles.size());
  for (const Triangle& triangle : triangles) {
    for (const int corner : triangle) listed.push_back(points[corner]);
  }
  return listed;
}

}  // namespace

std::vector<NpzArray> arrays_of(const Trajectory& run) {
  const int64_t frames = std::ssize(run.cloth);
  const Shape cloth_shape{frames, std::ssize(run.rest.vertices), 3};
  const auto poses = static_cast<int64_t>(std::max(run.cloth.size(), run.pose_count()));
  const size_t pose_bytes = sizeof(Eigen::Vector3f) * (2 * run.collider.vertices() + 3 * run.collider_triangles.size());
  const bool is_brief = static_cast<double>(poses) * static_cast<double>(pose_bytes) > kMostRepeatedBytes;
  const auto shape_of = [&](const Track& track) {
    return Shape{is_brief && track.size() == 1 ? 1 : poses, static_cast<int64_t>(track.vertices()), 3};
  };
  const Shape collider_shape = shape_of(run.collider);
  std::vector<NpzArray> arrays{
      initial_array(run.rest),
      frame_array("traj", cloth_shape, [&](size_t t) { return run.cloth[t]; }),
      frame_array("traj_vel", cloth_shape, [&](size_t t) { return to_frame(run.displacement_at(t)); }),
      index_array("triangles", run.rest.triangles),
      index_array("edges", unique_edges(run.rest.triangles)),
      frame_array("collision_vertices", collider_shape, [&](size_t t) { return run.collider_at(t); }),
      frame_array("collision_vel", collider_shape,
                  [&](size_t t) { return difference(run.collider_at(t), run.collider_at(t == 0 ? 0 : t - 1)); }),
      index_array("collision_triangles", run.collider_triangles),
      index_array("collision_edges", unique_edges(run.collider_triangles)),
      number_array("dt", {run.dt}),
  };
  if (!is_brief || collider_shape[0] == 1) {
    arrays.push_back(frame_array("collision", {collider_shape[0], std::ssize(run.collider_triangles), 9},
                                 [&](size_t t) { return corners(run.collider_at(t), run.collider_triangles); }));
  }
  if (!run.collider_target.empty()) {
    arrays.push_back(frame_array("collision_target", shape_of(run.collider_target),
                                 [&](size_t t) { return run.commanded_collider_at(t); }));
  }
  for (const auto& [name, list] :
       {std::pair("pins", &run.pins), {"attached_pins", &run.attached}, {"piece", &run.pieces}}) {
    if (!list->empty()) arrays.push_back(whole_array(name, "<i4", {std::ssize(*list)}, raw_bytes(*list)));
  }
  if (!run.pin_target.empty()) {
    arrays.push_back(
        frame_array("pin_target", shape_of(run.pin_target), [&](size_t t) { return run.pin_target.held_at(t); }));
  }
  for (const auto& [name, value] : run.material) {
    arrays.push_back(number_array(std::string(kMaterialPrefix) + name, value));
  }
  const auto& [gravity, wind, settle] = run.surroundings;
  if (gravity != Surroundings().gravity) arrays.push_back(number_array("gravity", {gravity.begin(), gravity.end()}));
  if (wind) arrays.push_back(number_array("wind", {wind->begin(), wind->end()}));
  if (settle > 0) arrays.push_back(number_array("settle", {settle}));
  if (!run.authored) return arrays;
  const auto& [sources, triangles, uv] = *run.authored;
  arrays.push_back(whole_array("authored_vertices", "<i4", {std::ssize(sources)}, raw_bytes(sources)));
  arrays.push_back(index_array("authored_triangles", triangles));
  if (uv.triangles.empty()) return arrays;
  arrays.push_back(whole_array("authored_uv", "<f8", {std::ssize(uv.points), 2}, raw_bytes(uv.points)));
  arrays.push_back(index_array("authored_uv_triangles", uv.triangles));
  return arrays;
}

void write_trajectory(const std::filesystem::path& path, const Trajectory& run) { write_npz(path, arrays_of(run)); }

}  // namespace muslin
