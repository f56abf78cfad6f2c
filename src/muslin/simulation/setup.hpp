#pragma once

#include "muslin/collision/surfaces.hpp"
#include "muslin/mesh/trajectory.hpp"
#include "muslin/physics/drive.hpp"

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

// One for each piece.
std::vector<Material> materials_of(const Trajectory& trajectory);
void set_materials(Trajectory& trajectory, std::span<const Material> materials);

Surfaces surfaces_of(const Trajectory& trajectory);

// The cloth's vertices and then the collider's.
Points positions_at(const Trajectory& trajectory, size_t frame);

// Where a trajectory's collider and pins are told to be in one frame.
struct Pose {
  Pose(const Trajectory& trajectory, size_t frame);
  operator Targets() const { return {collider, pins}; }

  Points collider, pins;
};

State state_at(const Cloth& cloth, const Trajectory& trajectory, size_t frame);

}  // namespace muslin
