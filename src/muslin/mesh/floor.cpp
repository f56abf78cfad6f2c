#include "muslin/mesh/floor.hpp"

namespace muslin {

Mesh floor_mesh(const Vec3& centre, double width) {
  Mesh floor = grid(2, 2, width, width);
  transform(floor, Eigen::Affine3d(Eigen::Translation3d(centre)));
  floor.uv.clear();
  return floor;
}

}  // namespace muslin
