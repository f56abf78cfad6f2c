#pragma once

#include "muslin/collision/surfaces.hpp"
#include "muslin/mesh/trajectory.hpp"
#include "muslin/physics/cloth.hpp"

namespace muslin {

// All that the engines hold fixed in a scene. They keep references to it.
struct Setup {
  explicit Setup(const Trajectory& scene);
  Setup(const Setup&) = delete;
  Setup& operator=(const Setup&) = delete;

  Cloth cloth;
  Surfaces surfaces;
  World world;
};

Surfaces surfaces_of(const Trajectory& trajectory);

// The cloth's vertices and then the collider's.
Points positions_at(const Trajectory& trajectory, size_t frame);

State state_at(const Trajectory& trajectory, size_t frame);

}  // namespace muslin
