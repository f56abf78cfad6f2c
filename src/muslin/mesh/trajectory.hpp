#pragma once

#include <algorithm>
#include <map>
#include <string>

#include "muslin/mesh/mesh.hpp"

namespace muslin {

// Positions at one instant, in the precision that files hold.
using Frame = std::vector<Eigen::Vector3f>;

Frame to_frame(std::span<const Vec3> points);
Points to_points(const Frame& frame);

// A cloth and its collider over time. A scene is a trajectory whose cloth has only its first frame.
struct Trajectory {
  Mesh rest;                 // the cloth's rest shape, topology and UVs
  std::vector<Frame> cloth;  // at least one
  Frame first_displacement;  // how far the cloth moved to reach its first frame; empty means not at all

  Triangles collider_triangles;
  std::vector<Frame> collider;         // at least one; the last pose holds, so a static collider needs only one
  std::vector<Frame> collider_target;  // the commanded poses, likewise, if the collider ever yielded; else empty

  double dt = 1.0 / 60;                    // s between frames
  std::map<std::string, double> material;  // the fields of physics/material.hpp that the file states, by name

  const Frame& collider_at(size_t frame) const { return collider[std::min(frame, collider.size() - 1)]; }

  const Frame& commanded_collider_at(size_t frame) const {
    return collider_target.empty() ? collider_at(frame) : collider_target[std::min(frame, collider_target.size() - 1)];
  }

  // How far each cloth vertex moved to reach this frame.
  Points displacement_at(size_t frame) const;
};

}  // namespace muslin
