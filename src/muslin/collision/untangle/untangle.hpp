#pragma once

#include "muslin/collision/crossings.hpp"
#include "muslin/mesh/error.hpp"

namespace muslin {

struct UntangleReport {
  Crossings found;
  int moved_vertices = 0;      // of the cloth
  double farthest_move_m = 0;  // likewise
};

// A start that cannot be freed.
class TangleError : public Error {
 public:
  TangleError(const std::string& message, Mesh place) : Error("{}", message), place(std::move(place)) {}

  Mesh place;  // the faces that cross, the cloth's and the collider's
};

// Frees cloth that starts a little through itself or its collider, changing `x` as little as it can. The collider
// keeps its pose, but for where it pinches. The result is clean, and exact in float32.
UntangleReport untangle(const Surfaces& surfaces, Points& x);

}  // namespace muslin
