#include "muslin/network/anchors.hpp"

#include <algorithm>
#include <cmath>

#include "muslin/mesh/error.hpp"

namespace muslin {
namespace {

// A regular grid is full of ties. The margin gives them to the first vertex, however the grid is posed and rounded.
int widest(const std::vector<double>& gaps) {
  const double enough = (1 - 1e-4) * std::ranges::max(gaps);
  return static_cast<int>(std::ranges::find_if(gaps, [=](double gap) { return gap >= enough; }) - gaps.begin());
}

}  // namespace

Anchors::Anchors(const SurfaceGraph& rest, int count) {
  const Points& points = rest.places;
  double area = 0;
  for (size_t v = 0; v < points.size(); ++v) {
    centre += rest.areas[v] * points[v];
    area += rest.areas[v];
  }
  if (!(area > 0)) throw Error("the cloth's rest shape has no area, so the network cannot place its latents on it");
  centre /= area;

  std::vector<double> gaps(points.size());  // squared: to the centre at first, then to the nearest anchor
  std::ranges::transform(points, gaps.begin(), [&](const Vec3& point) { return (point - centre).squaredNorm(); });
  while (std::ssize(vertices) < std::min<ptrdiff_t>(count, std::ssize(points))) {
    vertices.push_back(widest(gaps));
    const Vec3& anchor = points[vertices.back()];
    for (size_t v = 0; v < points.size(); ++v) {
      const double gap = (points[v] - anchor).squaredNorm();
      gaps[v] = vertices.size() == 1 ? gap : std::min(gaps[v], gap);
    }
  }
  spacing = std::sqrt(area / static_cast<double>(vertices.size()));
}

}  // namespace muslin
