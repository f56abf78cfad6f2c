#include "muslin/preview/view.hpp"

#include <algorithm>

namespace muslin {
namespace {

// How far the collider counts as near, in diagonals of the cloth's box: a body's head and feet, but not a whole room.
constexpr double kSidewaysReach = 0.15;
constexpr double kVerticalReach = 1.0;

// Of the cloth's vertices over the run, about this many go into the framing, which bounds its cost.
constexpr size_t kMostSamples = 200'000;

}  // namespace

View fit_view(std::span<const Vec3> points, const Vec3& toward_eye, int width, int height, double margin) {
  const Vec3 forward = -toward_eye.normalized();
  const Vec3 right = forward.cross(Vec3::UnitY()).normalized();
  Mat3 axes;
  axes << right.transpose(), forward.cross(right).transpose(), forward.transpose();

  Eigen::AlignedBox3d box;
  for (const Vec3& point : points) box.extend(axes * point);
  constexpr double kSmallestPixel = 1e-9;  // m; for a subject that is a single point
  const double tight = std::max({box.sizes().x() / width, box.sizes().y() / height, kSmallestPixel});
  const double pixel_size = tight / (1 - 2 * margin);

  Eigen::Affine3d to_pixels(Mat3(axes / pixel_size));
  to_pixels.translation() = Vec3(width / 2.0, height / 2.0, 0) - box.center() / pixel_size;
  return {width, height, to_pixels, -forward, pixel_size};
}

Points subject_of(const Trajectory& run) {
  const size_t frames = run.cloth.size();
  const size_t samples = std::clamp<size_t>(kMostSamples / std::max<size_t>(run.cloth.vertices(), 1), 12, 60);
  std::vector<size_t> sampled(samples);
  for (size_t i = 0; i < samples; ++i) sampled[i] = i * (frames - 1) / (samples - 1);
  sampled.erase(std::unique(sampled.begin(), sampled.end()), sampled.end());

  Points subject;
  for (const size_t frame : sampled) {
    for (const Eigen::Vector3f& point : run.cloth[frame]) {
      if (point.allFinite()) subject.emplace_back(point.cast<double>());
    }
  }

  const Eigen::AlignedBox3d cloth = bounds(subject);
  const Vec3 reach = cloth.diagonal().norm() * Vec3(kSidewaysReach, kVerticalReach, kSidewaysReach);
  const Eigen::AlignedBox3d nearby(cloth.min() - reach, cloth.max() + reach);
  for (const size_t frame : sampled) {
    for (const Vec3& point : to_points(run.collider_at(frame))) {
      if (nearby.contains(point)) subject.push_back(point);
    }
    if (frame + 1 >= run.collider.size()) break;
  }
  return subject;
}

}  // namespace muslin
