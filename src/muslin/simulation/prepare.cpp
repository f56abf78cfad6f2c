#include "muslin/simulation/prepare.hpp"

#include <algorithm>
#include <cmath>

#include "muslin/collision/distance.hpp"
#include "muslin/mesh/defects.hpp"
#include "muslin/mesh/parallel.hpp"
#include "muslin/simulation/setup.hpp"

namespace muslin {
namespace {

constexpr double kSameRate = 1e-4;  // a dt may have been typed as 0.016667

bool is_at_frame_rate(const Trajectory& scene) { return std::abs(scene.dt / kFrameTime - 1) < kSameRate; }

size_t count_at_frame_rate(size_t frames, const Trajectory& scene) {
  if (frames < 2 || is_at_frame_rate(scene)) return frames;
  const double steps = static_cast<double>(frames - 1) * scene.dt / kFrameTime;
  if (steps >= kMostFrames)
    throw Error("frames {:.4g} s apart make a run of more than {} frames; dt is in seconds", scene.dt, kMostFrames);
  return 1 + static_cast<size_t>(steps + 1e-3);
}

// A point that rides on a face: over a spot within it, at an offset in axes that turn with it.
class Rider {
 public:
  Rider(const Vec3& point, std::span<const Vec3> collider, const Triangles& triangles) {
    double least = std::numeric_limits<double>::infinity();
    for (const Triangle& t : triangles) {
      const Closest closest =
          closest_points(PairKind::vertex_face, {point, collider[t[0]], collider[t[1]], collider[t[2]]});
      if (closest.distance() >= least || is_degenerate(collider, t)) continue;
      least = closest.distance();
      face_ = t;
      weights_ = -Vec3(&closest.weights[1]);
      offset_ = closest.offset;
    }
    offset_ = axes(corners([&](int v) { return collider[v]; })).transpose() * offset_;
  }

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

  Triangle face_{};
  Vec3 weights_ = Vec3::Zero(), offset_ = Vec3::Zero();
};

}  // namespace

size_t recorded_frames(const Trajectory& scene) {
  return count_at_frame_rate(
      std::max({scene.cloth.size(), scene.collider.size(), scene.collider_target.size(), scene.pin_target.size()}),
      scene);
}

Trajectory resampled(Trajectory scene, size_t frames) {
  if (is_at_frame_rate(scene)) {
    scene.dt = kFrameTime;
    return scene;
  }
  for (std::vector<Frame>* track : {&scene.cloth, &scene.collider, &scene.collider_target, &scene.pin_target}) {
    if (track->size() < 2) continue;
    // A pose that is to hold must be reached, though it falls between frames.
    const size_t count = count_at_frame_rate(track->size(), scene) + (track == &scene.cloth ? 0 : 1);
    const std::vector<Frame> given = std::exchange(*track, {});
    for (size_t frame = 0; frame < std::min(count, frames); ++frame) {
      const double time = static_cast<double>(frame) * kFrameTime / scene.dt;
      const auto earlier = static_cast<size_t>(std::min(time, static_cast<double>(given.size() - 1)));
      const Frame& next = held_at(given, earlier + 1);
      const auto share = static_cast<float>(std::min(1.0, time - static_cast<double>(earlier)));
      Frame& pose = track->emplace_back(given[earlier]);
      for (size_t v = 0; v < pose.size(); ++v) pose[v] += share * (next[v] - pose[v]);
    }
  }
  for (Eigen::Vector3f& moved : scene.first_displacement) moved *= static_cast<float>(kFrameTime / scene.dt);
  scene.dt = kFrameTime;
  return scene;
}

UntangleReport free_start(Trajectory& scene) {
  Points x = positions_at(scene, 0);
  const UntangleReport report = untangle(surfaces_of(scene), x);
  const size_t cloth = scene.cloth[0].size();
  scene.cloth[0] = to_frame(std::span(x).first(cloth));
  Frame collider = to_frame(std::span(x).subspan(cloth));
  if (collider != scene.collider[0] && scene.collider_target.empty()) scene.collider_target = scene.collider;
  scene.collider[0] = std::move(collider);
  return report;
}

void aim_pins(Trajectory& scene) {
  if (scene.pin_target.empty() && !scene.pins.empty()) {
    Frame& places = scene.pin_target.emplace_back();
    for (const int pin : scene.pins) places.push_back(scene.cloth[0][pin]);
  }
  if (scene.attached.empty()) return;
  const Points collider = to_points(scene.commanded_collider_at(0));
  if (std::ranges::all_of(scene.collider_triangles, [&](const Triangle& t) { return is_degenerate(collider, t); })) {
    throw Error("vertices are to be attached to the collider, but it has no faces");
  }
  const auto riders = parallel_collect<Rider>(scene.attached.size(), 8, [&](size_t i, std::vector<Rider>& list) {
    list.emplace_back(scene.cloth[0][scene.attached[i]].cast<double>(), collider, scene.collider_triangles);
  });
  scene.pin_target.resize(std::max({scene.pin_target.size(), scene.collider.size(), scene.collider_target.size()}),
                          scene.pins.empty() ? Frame() : Frame(scene.pin_target.back()));
  for (size_t frame = 0; frame < scene.pin_target.size(); ++frame) {
    for (const Rider& rider : riders) scene.pin_target[frame].push_back(rider.on(scene.commanded_collider_at(frame)));
  }
  scene.pins.insert(scene.pins.end(), scene.attached.begin(), scene.attached.end());
  scene.attached.clear();
}

}  // namespace muslin
