#include "muslin/simulation/prepare.hpp"

#include <algorithm>
#include <cmath>

#include "muslin/collision/nearest_face.hpp"
#include "muslin/mesh/topology.hpp"
#include "muslin/simulation/setup.hpp"

namespace muslin {
namespace {

constexpr double kSameRate = 1e-4;        // a dt may have been typed as 0.016667
constexpr double kCoarsestPerEdge = 0.2;  // the guard keeps twice the gap, and a vertex must clear its own far edges

size_t count_at_frame_rate(size_t frames, const Trajectory& scene) {
  if (frames < 2 || has_frame_rate(scene)) return frames;
  const double steps = static_cast<double>(frames - 1) * scene.dt / kFrameTime;
  if (steps >= kMostFrames)
    throw Error("frames {:.4g} s apart make a run of more than {} frames; dt is in seconds", scene.dt, kMostFrames);
  return 1 + static_cast<size_t>(steps + 1e-3);
}

// A point that rides on a face: over a spot within it, at an offset in axes that turn with it.
class Rider {
 public:
  Rider(const Triangle& face, const Closest& closest, std::span<const Vec3> collider)
      : face_(face),
        weights_(-Vec3(&closest.weights[1])),
        offset_(axes(corners([&](int v) { return collider[v]; })).transpose() * closest.offset) {}

  Eigen::Vector3f on(const Frame& pose) const {
    const Mat3 face = corners([&](int v) -> Vec3 { return pose[v].cast<double>(); });
    return (face * weights_ + axes(face) * offset_).cast<float>();
  }

 private:
  template <class At>
  Mat3 corners(const At& at) const {
    return (Mat3() << at(face_[0]), at(face_[1]), at(face_[2])).finished();
  }

  static Mat3 axes(const Mat3& face) {
    const Vec3 along = (face.col(1) - face.col(0)).normalized();
    const Vec3 normal = along.cross(face.col(2) - face.col(0)).normalized();
    return (Mat3() << along, normal.cross(along), normal).finished();
  }

  Triangle face_;
  Vec3 weights_, offset_;
};

}  // namespace

bool has_frame_rate(const Trajectory& scene) { return std::abs(scene.dt / kFrameTime - 1) < kSameRate; }

size_t recorded_frames(const Trajectory& scene) {
  return count_at_frame_rate(std::max(scene.cloth.size(), scene.pose_count()), scene);
}

size_t usual_frames(const Trajectory& scene) {
  const size_t recorded = recorded_frames(scene);
  return recorded > 1 ? recorded : kUsualFrames;
}

Trajectory resampled(Trajectory scene, size_t frames) {
  if (has_frame_rate(scene)) {
    scene.dt = kFrameTime;
    return scene;
  }
  for (Track* track : {&scene.cloth, &scene.collider, &scene.collider_target, &scene.pin_target}) {
    if (track->size() < 2) continue;
    // A pose that is to hold must be reached, though it falls between frames.
    const size_t count = count_at_frame_rate(track->size(), scene) + (track == &scene.cloth ? 0 : 1);
    const Track given = std::exchange(*track, {});
    for (size_t frame = 0; frame < std::min(count, frames); ++frame) {
      const double time = static_cast<double>(frame) * kFrameTime / scene.dt;
      const auto earlier = static_cast<size_t>(std::min(time, static_cast<double>(given.size() - 1)));
      const Frame next = given.held_at(earlier + 1);
      const auto share = static_cast<float>(std::min(1.0, time - static_cast<double>(earlier)));
      Frame pose = given[earlier];
      for (size_t v = 0; v < pose.size(); ++v) pose[v] += share * (next[v] - pose[v]);
      track->push_back(std::move(pose));
    }
  }
  for (Eigen::Vector3f& moved : scene.first_displacement) moved *= static_cast<float>(kFrameTime / scene.dt);
  scene.dt = kFrameTime;
  return scene;
}

void require_within_limits(const Trajectory& scene) {
  blaming("the cloth",
          [&] { require_at_most(static_cast<double>(scene.cloth.vertices()), kMostClothVertices, "vertices"); });
  const Points x = to_points(scene.cloth.front());
  double farthest = 0;
  for (const Triangle& face : scene.rest.triangles) farthest = std::max(farthest, x[face[0]].cwiseAbs().maxCoeff());
  const double gap = float32_gap(2 * farthest), edge = mean_edge_length(scene.rest);
  if (gap > kCoarsestPerEdge * edge) {
    throw Error(
        "the cloth is {:.4g} m from the origin, where float32 needs gaps of {:.2g} m, and its edges are {:.2g} m long; "
        "move the scene nearer to the origin",
        farthest, gap, edge);
  }
}

void start_from(Trajectory& scene, std::span<const Vec3> x) {
  const size_t cloth = scene.cloth.vertices();
  scene.cloth.set_front(to_frame(x.first(cloth)));
  Frame collider = to_frame(x.subspan(cloth));
  if (collider != scene.collider.front() && scene.collider_target.empty()) scene.collider_target = scene.collider;
  scene.collider.set_front(std::move(collider));
}

UntangleReport free_start(Trajectory& scene) {
  Points x = positions_at(scene, 0);
  const UntangleReport report = untangle(surfaces_of(scene), x);
  start_from(scene, x);
  return report;
}

void aim_pins(Trajectory& scene) {
  if (scene.pin_target.empty() && !scene.pins.empty()) {
    Frame places;
    for (const int pin : scene.pins) places.push_back(scene.cloth.front()[pin]);
    scene.pin_target = {places};
  }
  if (scene.attached.empty()) return;
  const Points collider = to_points(scene.commanded_collider_at(0));
  Points places;
  for (const int v : scene.attached) places.push_back(scene.cloth.front()[v].cast<double>());
  std::vector<Rider> riders;
  for (const auto& [face, closest] : nearest_faces(places, collider, scene.collider_triangles)) {
    if (face < 0) throw Error("vertices are to be attached to the collider, but it has no faces");
    riders.emplace_back(scene.collider_triangles[face], closest, collider);
  }
  if (scene.pins.empty()) scene.pin_target = {Frame()};
  scene.pin_target.resize(scene.pose_count());
  scene.pin_target.change_each([&](Frame& targets, size_t frame) {
    const Frame pose = scene.commanded_collider_at(frame);
    for (const Rider& rider : riders) targets.push_back(rider.on(pose));
  });
  scene.pins.append_range(scene.attached);
  scene.attached.clear();
}

}  // namespace muslin
