#include "muslin/collision/nearest_face.hpp"

#include <unsupported/Eigen/BVH>

#include "muslin/mesh/defects.hpp"
#include "muslin/mesh/parallel.hpp"

namespace muslin {
namespace {

struct Query {
  using Scalar = double;

  double minimumOnVolume(const Eigen::AlignedBox3d& box) const { return box.squaredExteriorDistance(point); }

  double minimumOnObject(int face) {
    const auto& [a, b, c] = triangles[face];
    const Closest closest = closest_points(PairKind::vertex_face, {point, corners[a], corners[b], corners[c]});
    const double squared = closest.offset.squaredNorm();
    if (best.face < 0 || squared < best.closest.offset.squaredNorm()) best = {face, closest};
    return squared;
  }

  const Vec3& point;
  std::span<const Vec3> corners;
  const Triangles& triangles;
  NearestFace& best;
};

}  // namespace

std::vector<NearestFace> nearest_faces(std::span<const Vec3> points, std::span<const Vec3> corners,
                                       const Triangles& triangles) {
  std::vector<int> faces;
  std::vector<Eigen::AlignedBox3d> boxes;
  for (int face = 0; face < std::ssize(triangles); ++face) {
    if (is_degenerate(corners, triangles[face])) continue;
    faces.push_back(face);
    boxes.emplace_back();
    for (const int corner : triangles[face]) boxes.back().extend(corners[corner]);
  }
  const Eigen::KdBVH<double, 3, int> tree(faces.begin(), faces.end(), boxes.begin(), boxes.end());
  std::vector<NearestFace> found(points.size());
  parallel_for(points.size(), 256, [&](size_t i) {
    Query query{points[i], corners, triangles, found[i]};
    Eigen::BVMinimize(tree, query);
  });
  return found;
}

}  // namespace muslin
