#pragma once

#include "muslin/mesh/mesh.hpp"

namespace muslin {

constexpr size_t kMostPolygonCorners = 10'000;  // one this large takes about a second

// Two triangles fewer than the polygon has corners, wound as it is. The polygon may be concave, or not quite flat, and
// may reach a hole along a doubled edge. Takes time in the square of the corner count.
Triangles triangulate_polygon(std::span<const Vec3> points, std::span<const int> corners);

}  // namespace muslin
