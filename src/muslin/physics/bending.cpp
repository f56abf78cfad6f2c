#include "muslin/physics/bending.hpp"

#include <algorithm>
#include <cmath>

namespace muslin {
namespace {

// The faces' normals agree when the hinge is flat, whichever way the mesh winds them.
struct Wings {
  Wings(const Hinge& hinge, std::span<const Vec3> x)
      : edge(x[hinge[1]] - x[hinge[0]]),
        left(x[hinge[2]] - x[hinge[0]]),
        right(x[hinge[3]] - x[hinge[0]]),
        left_normal(edge.cross(left)),
        right_normal(right.cross(edge)),
        length(edge.norm()) {}

  // The cosine and sine of the angle from flat, both times |left_normal| |right_normal|.
  Vec2 direction() const { return {left_normal.dot(right_normal), -length * left_normal.dot(right)}; }

  double angle_from(const Vec2& rest) const {
    const Vec2 now = direction();
    return std::atan2(rest.x() * now.y() - rest.y() * now.x(), rest.dot(now));
  }

  Vec3 edge, left, right, left_normal, right_normal;
  double length;
};

}  // namespace

Bending::Bending(std::span<const Vec3> rest, const Hinge& hinge, const Material& material) : vertices(hinge) {
  const Wings wings(hinge, rest);
  const double area = (wings.left_normal.norm() + wings.right_normal.norm()) / 2;
  stiffness = material.bending_rigidity() * wings.edge.squaredNorm() / area;
  rest_angle = wings.direction().normalized();
}

double Bending::value(std::span<const Vec3> x) const {
  const double angle = Wings(vertices, x).angle_from(rest_angle);
  return stiffness / 2 * angle * angle;
}

Bending::Derivatives Bending::derivatives(std::span<const Vec3> x) const {
  const Wings wings(vertices, x);
  // A face crushed to a line has no normal; the floor fades its hinge out.
  const double edge_squared = std::max(wings.length * wings.length, 1e-100);
  const double floor = 1e-12 * edge_squared * edge_squared;
  const Vec3 left = wings.left_normal * (-wings.length / std::max(wings.left_normal.squaredNorm(), floor));
  const Vec3 right = wings.right_normal * (-wings.length / std::max(wings.right_normal.squaredNorm(), floor));
  const Vec3 far_end = -(left * wings.left.dot(wings.edge) + right * wings.right.dot(wings.edge)) / edge_squared;
  return {{-(far_end + left + right), far_end, left, right}, stiffness * wings.angle_from(rest_angle), stiffness};
}

}  // namespace muslin
