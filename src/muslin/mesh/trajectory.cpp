#include "muslin/mesh/trajectory.hpp"

namespace muslin {

Frame to_frame(std::span<const Vec3> points) {
  Frame frame(points.size());
  std::transform(points.begin(), points.end(), frame.begin(), [](const Vec3& p) { return p.cast<float>(); });
  return frame;
}

Points to_points(const Frame& frame) {
  Points points(frame.size());
  std::transform(frame.begin(), frame.end(), points.begin(), [](const auto& p) { return p.template cast<double>(); });
  return points;
}

void transform(Frame& frame, const Eigen::Affine3d& by) {
  if (by.matrix().isIdentity(0)) return;  // keeps the signs of zeros
  for (Eigen::Vector3f& point : frame) point = (by * point.cast<double>()).cast<float>();
}

Frame difference(Frame later, const Frame& earlier) {
  for (size_t v = 0; v < later.size(); ++v) later[v] -= earlier[v];
  return later;
}

Points Trajectory::displacement_at(size_t frame) const {
  if (frame == 0) {
    return first_displacement.empty() ? Points(cloth[0].size(), Vec3::Zero()) : to_points(first_displacement);
  }
  Points moved = to_points(cloth[frame]);
  for (size_t v = 0; v < moved.size(); ++v) moved[v] -= cloth[frame - 1][v].cast<double>();
  return moved;
}

}  // namespace muslin
