#pragma once

#include <optional>

#include "muslin/mesh/trajectory.hpp"

namespace muslin {

struct Placement {
  // Lifts the cloth clear above the collider and the floor, and centres it if it would otherwise miss the collider.
  bool drop = false;
  std::optional<double> floor;  // the height of a floor to add to the collider
};

// The cloth at rest in its own shape, and a collider that stands still and may be empty.
Trajectory static_scene(Mesh cloth, Mesh collider, const Placement& placement = {});

// `count` frames of a run, from `first`, which arrives with the velocity that it had.
Trajectory excerpt(const Trajectory& run, size_t first, size_t count);

}  // namespace muslin
