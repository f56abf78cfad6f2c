#pragma once

#include <algorithm>
#include <cmath>

#include "muslin/physics/relax/regions.hpp"

namespace muslin {

// A contact with friction among the cloth's vertices alone: a collider's corners have no weight, and their place is
// in `rest`.
struct Grip {
  // Where the weighted sum of the points stands from `rest`.
  Point4 opening(std::span<const Point4> points) const {
    Point4 sum = -rest;
    for (int i = 0; i < 4; ++i) sum += weights[i] * points[slots[i]];
    return sum.cwiseProduct(Point4(1, 1, 1, 0));
  }

  void project(std::span<Point4> points, float momentum) {
    const Point4 held = impulse + momentum * (impulse - last_impulse);
    // The impulse that would close the gap and undo the slip, cut back to Coulomb's cone.
    const Point4 wanted = held - opening(points);
    const float along = wanted.dot(normal);
    if (along <= 0 && idle) return;
    const float push = std::max(along, 0.0F);
    const Point4 drag = wanted - along * normal;
    const float grip_share = std::min(1.0F, friction * (push + preload) / std::sqrt(drag.squaredNorm() + 1e-24F));

    last_impulse = impulse;
    impulse = push * normal + grip_share * drag;
    idle = push + preload == 0 && (last_impulse.array() == 0).all();
    const Point4 more = impulse - held;
    for (int i = 0; i < 4; ++i) points[slots[i]] += shares[i] * more;
  }

  std::array<int, 4> slots;
  Eigen::Array4f weights, shares;
  Point4 normal;
  Point4 rest;                      // the weighted sum of positions with the gap just closed and nothing slipped
  Point4 impulse = Point4::Zero();  // what it has added to that sum so far, m
  Point4 last_impulse = Point4::Zero();
  float friction = 0;
  float preload = 0;  // m: the squeeze of a pinch, which the iterations would be slow to find
  int region = 0, contact = 0;
  bool idle = true;  // both impulses are zero
};

}  // namespace muslin
