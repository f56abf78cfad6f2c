#include "muslin/io/polygon.hpp"

#include <algorithm>
#include <limits>

namespace muslin {
namespace {

// A turn smaller than this share of the polygon's area counts as straight: files round their coordinates.
constexpr double kStraight = 1e-9;
constexpr double kNotAnEar = std::numeric_limits<double>::infinity();

// What is left of the polygon. An ear is a convex corner whose triangle holds no other corner.
struct Outline {
  std::span<const Vec3> points;
  std::vector<int> corners;
  Vec3 normal = Vec3::Zero();  // twice as long as the whole polygon's area

  Triangle triangle_at(size_t i) const {
    const size_t n = corners.size();
    return {corners[(i + n - 1) % n], corners[i], corners[(i + 1) % n]};
  }

  double turn(int a, int b, int c) const { return area_normal(points, {a, b, c}).dot(normal); }

  // The squared length of the cut that removes this corner.
  double cut_cost(size_t i) const {
    const auto [a, b, c] = triangle_at(i);
    const double tolerance = kStraight * normal.squaredNorm();
    if (turn(a, b, c) <= tolerance) return kNotAnEar;
    for (const int p : corners) {
      if (points[p] == points[a] || points[p] == points[b] || points[p] == points[c]) continue;
      if (std::min({turn(a, b, p), turn(b, c, p), turn(c, a, p)}) >= -tolerance) return kNotAnEar;
    }
    return (points[a] - points[c]).squaredNorm();
  }
};

}  // namespace

Triangles triangulate_polygon(std::span<const Vec3> points, std::span<const int> corners) {
  if (corners.size() == 3) return {{corners[0], corners[1], corners[2]}};
  Outline outline{points, {corners.begin(), corners.end()}};
  for (size_t i = 2; i < corners.size(); ++i) {
    outline.normal += area_normal(points, {corners[0], corners[i - 1], corners[i]});
  }
  std::vector<double> costs(corners.size());
  for (size_t i = 0; i < costs.size(); ++i) costs[i] = outline.cut_cost(i);

  // The shortest cut goes first, which avoids slivers. An outline that crosses itself or has no area may have no ear,
  // and then loses its first corner.
  Triangles triangles;
  while (costs.size() > 3) {
    const auto ear = std::ranges::min_element(costs) - costs.begin();
    triangles.push_back(outline.triangle_at(ear));
    outline.corners.erase(outline.corners.begin() + ear);
    costs.erase(costs.begin() + ear);
    const size_t n = costs.size();
    for (const size_t neighbour : {(ear + n - 1) % n, ear % n}) costs[neighbour] = outline.cut_cost(neighbour);
  }
  triangles.push_back(outline.triangle_at(1));
  return triangles;
}

}  // namespace muslin
