#include "muslin/mesh/trajectory.hpp"

namespace muslin {

Points Trajectory::displacement_at(size_t frame) const {
  if (frame == 0) {
    return first_displacement.empty() ? Points(cloth.vertices(), Vec3::Zero()) : to_points(first_displacement);
  }
  Points moved = to_points(cloth[frame]);
  const Frame before = cloth[frame - 1];
  for (size_t v = 0; v < moved.size(); ++v) moved[v] -= before[v].cast<double>();
  return moved;
}

}  // namespace muslin
