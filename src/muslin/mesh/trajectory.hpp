#pragma once

#include <algorithm>
#include <map>
#include <optional>
#include <string>

#include "muslin/mesh/authored.hpp"
#include "muslin/mesh/track.hpp"

namespace muslin {

constexpr double kFrameTime = 1.0 / 60;  // s; the shipped model knows no other

// From 0 to 1 between the two times, without a jolt at either.
inline double ramp(double time, double from, double to) {
  const double t = std::clamp((time - from) / (to - from), 0.0, 1.0);
  return t * t * (3 - 2 * t);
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
  Track cloth;               // at least one
  Frame first_displacement;  // how far the cloth moved to reach its first frame; empty means not at all

  Triangles collider_triangles;
  Track collider;         // at least one; the last pose holds, so a static collider needs only one
  Track collider_target;  // the commanded poses, likewise, if the collider ever yielded; else empty

  std::vector<int> pins;
  Track pin_target;           // where they are to be, likewise; empty if they stay where they start
  std::vector<int> attached;  // more pins, which follow the collider

  double dt = kFrameTime;   // s between frames
  std::vector<int> pieces;  // each cloth vertex's, from 0; empty if all is one
  // The fields of physics/material.hpp that the file states, by name: one value for all pieces, or one for each.
  std::map<std::string, std::vector<double>> material;

  Surroundings surroundings{};
  std::optional<Authored> authored{};

  size_t piece_count() const { return pieces.empty() ? 1 : 1 + std::ranges::max(pieces); }

  Frame collider_at(size_t frame) const { return collider.held_at(frame); }

  const Track& commanded_collider() const { return collider_target.empty() ? collider : collider_target; }
  Frame commanded_collider_at(size_t frame) const { return commanded_collider().held_at(frame); }

  // Of the collider, its targets and the pins'.
  size_t pose_count() const { return std::max({collider.size(), collider_target.size(), pin_target.size()}); }

  // How far each cloth vertex moved to reach this frame.
  Points displacement_at(size_t frame) const;
};

}  // namespace muslin
