#include "muslin/mesh/shells.hpp"

#include <algorithm>
#include <map>
#include <numbers>

#include "muslin/mesh/topology.hpp"

namespace muslin {

std::vector<int> first_at_same_place(std::span<const Vec3> points) {
  std::map<std::array<double, 3>, int> seen;
  std::vector<int> firsts;
  for (const Vec3& p : points) firsts.push_back(seen.try_emplace({p.x(), p.y(), p.z()}, firsts.size()).first->second);
  return firsts;
}

std::vector<Triangles> shells(const Triangles& triangles) {
  const FacesOfEdges faces(triangles);
  std::vector<uint8_t> taken(triangles.size(), 0);
  std::vector<Triangles> found;
  for (size_t first = 0; first < triangles.size(); ++first) {
    if (taken[first] != 0) continue;
    taken[first] = 1;
    Triangles& shell = found.emplace_back(1, triangles[first]);
    for (size_t next = 0; next < shell.size(); ++next) {
      for (int i = 0; i < 3; ++i) {
        const Edge side{shell[next][i], shell[next][(i + 1) % 3]};
        for (const auto& neighbour : faces.of(side)) {
          if (taken[neighbour.face] != 0) continue;
          taken[neighbour.face] = 1;
          shell.push_back({side[1], side[0], neighbour.far_corner});
        }
      }
    }
  }
  return found;
}

double winding_number(const Vec3& point, std::span<const Vec3> points, std::span<const Triangle> triangles) {
  double half_angles = 0;
  for (const Triangle& triangle : triangles) {
    // Van Oosterom and Strackee's solid angle.
    const Vec3 a = (points[triangle[0]] - point).normalized();
    const Vec3 b = (points[triangle[1]] - point).normalized();
    const Vec3 c = (points[triangle[2]] - point).normalized();
    half_angles += std::atan2(a.dot(b.cross(c)), 1 + a.dot(b) + b.dot(c) + c.dot(a));
  }
  return half_angles / (2 * std::numbers::pi);
}

}  // namespace muslin
