#pragma once

#include <optional>

#include "muslin/mesh/trajectory.hpp"

namespace muslin {

struct Placement {
  // Lifts the cloth clear above the collider and the floor, and centres it if it would otherwise miss the collider.
  bool drop = false;
  std::optional<double> floor;  // the height of a floor to add to the collider
};

// The part stands still in every pose.
void add_to_collider(Trajectory& scene, const Mesh& part);

struct Piece {
  Mesh mesh;      // as it starts
  Points rest{};  // if that is not its rest shape
  UvMap seamed_uv{};
};

// Puts cloth into a scene that has only its collider so far. The pieces' vertices follow one another.
Trajectory dressed(Trajectory scene, std::span<const Piece> pieces, const Placement& placement = {});

// A scene with no cloth yet, whose collider stands still and may be empty.
Trajectory standing(Mesh collider);

inline Trajectory static_scene(Mesh cloth, Mesh collider, const Placement& placement = {}) {
  return dressed(standing(std::move(collider)), std::array{Piece{std::move(cloth)}}, placement);
}

// `count` frames of a run, from `first`, which arrives with the velocity that it had.
Trajectory excerpt(const Trajectory& run, size_t first, size_t count);

}  // namespace muslin
