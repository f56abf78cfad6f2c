#pragma once

#include <vector>

#include "muslin/mesh/patches.hpp"

namespace muslin {

// Where a correction head's latents sit on the rest shape.
struct Anchors {
  // At most `count` vertices, by farthest-point sampling, starting farthest from the centre of area.
  Anchors(const SurfaceGraph& rest, int count);

  std::vector<int> vertices;
  Vec3 centre = Vec3::Zero();
  double spacing = 0;  // m: the side of a square of one anchor's share of the area
};

}  // namespace muslin
