#pragma once

#include "muslin/collision/distance.hpp"

namespace muslin {

struct NearestFace {
  int face = -1;  // none, if no face has an area
  Closest closest{};
};

// For each point, the nearest of those faces that have an area.
std::vector<NearestFace> nearest_faces(std::span<const Vec3> points, std::span<const Vec3> corners,
                                       const Triangles& triangles);

}  // namespace muslin
