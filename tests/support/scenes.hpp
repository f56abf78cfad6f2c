#pragma once

#include <omp.h>

#include "muslin/mesh/mesh.hpp"
#include "muslin/mesh/random.hpp"

namespace muslin {

inline Mesh placed(Mesh mesh, const Vec3& shift, double angle = 0, const Vec3& axis = Vec3::UnitZ()) {
  transform(mesh, Eigen::Translation3d(shift) * Eigen::AngleAxisd(angle, axis));
  return mesh;
}

inline Points shaken(Points points, double amount, Random& random) {
  for (Vec3& point : points) point += random.in_cube(amount);
  return points;
}

// Its base lies on y = 0, and is open.
inline Mesh pyramid(double half_width, double height) {
  const double w = half_width;
  return {{{0, height, 0}, {-w, 0, -w}, {-w, 0, w}, {w, 0, w}, {w, 0, -w}},
          {{0, 1, 2}, {0, 2, 3}, {0, 3, 4}, {0, 4, 1}},
          {}};
}

template <class Work>
auto on_threads(int count, const Work& work) {
  const int before = omp_get_max_threads();
  omp_set_num_threads(count);
  auto result = work();
  omp_set_num_threads(before);
  return result;
}

}  // namespace muslin
