#pragma once

#include <algorithm>
#include <map>
#include <optional>
#include <string>

#include "muslin/mesh/authored.hpp"

namespace muslin {

constexpr double kFrameTime = 1.0 / 60;  // s; the shipped model knows no other

// Positions at one instant, in the precision that files hold.
using Frame = std::vector<Eigen::Vector3f>;

Frame to_frame(std::span<const Vec3> points);
Points to_points(const Frame& frame);

void transform(Frame& frame, const Eigen::Affine3d& by);
Frame difference(Frame later, const Frame& earlier);

// The last frame holds.
inline const Frame& held_at(const std::vector<Frame>& frames, size_t frame) {
  return frames[std::min(frame, frames.size() - 1)];
}

constexpr double kLongestSettling = 600;  // s

struct Surroundings {
  Vec3 gravity{0, -9.8, 0};    // m/s^2
  std::optional<Vec3> wind{};  // m/s; with none there is no air, and with zero, still air
  double settle = 0;           // s for which the cloth is simulated before the first frame, with all else held
};

// A cloth and its collider over time. A scene is a trajectory whose cloth has only its first frame.
struct Trajectory {
  Mesh rest;                 // the cloth's rest shape, topology and UVs
  std::vector<Frame> cloth;  // at least one
  Frame first_displacement;  // how far the cloth moved to reach its first frame; empty means not at all

  Triangles collider_triangles;
  std::vector<Frame> collider;         // at least one; the last pose holds, so a static collider needs only one
  std::vector<Frame> collider_target;  // the commanded poses, likewise, if the collider ever yielded; else empty

  std::vector<int> pins;
  std::vector<Frame> pin_target;  // where they are to be, likewise; empty if they stay where they start
  std::vector<int> attached;      // more pins, which follow the collider

  double dt = kFrameTime;   // s between frames
  std::vector<int> pieces;  // each cloth vertex's, from 0; empty if all is one
  // The fields of physics/material.hpp that the file states, by name: one value for all pieces, or one for each.
  std::map<std::string, std::vector<double>> material;

  Surroundings surroundings{};
  std::optional<Authored> authored{};

  size_t piece_count() const { return pieces.empty() ? 1 : 1 + std::ranges::max(pieces); }

  const Frame& collider_at(size_t frame) const { return held_at(collider, frame); }

  const Frame& commanded_collider_at(size_t frame) const {
    return held_at(collider_target.empty() ? collider : collider_target, frame);
  }

  // How far each cloth vertex moved to reach this frame.
  Points displacement_at(size_t frame) const;
};

}  // namespace muslin
