#pragma once

#include "muslin/mesh/mesh.hpp"

namespace muslin {

// For each vertex, the first one at the very same place.
std::vector<int> first_at_same_place(std::span<const Vec3> points);

// The faces in groups that edges connect, each wound as its first face is, as far as that is possible.
std::vector<Triangles> shells(const Triangles& triangles);

// The generalised winding number: 1 inside a closed shell that faces outward, 0 outside, and in between for an open
// one.
double winding_number(const Vec3& point, std::span<const Vec3> points, std::span<const Triangle> triangles);

}  // namespace muslin
