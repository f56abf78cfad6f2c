#pragma once

#include "muslin/collision/broad_phase.hpp"
#include "muslin/collision/contact.hpp"
#include "muslin/physics/springs.hpp"

namespace muslin {

// What relaxing has done to one vertex so far in a step.
struct RelaxTrace {
  Point4 pushed = Point4::Zero();   // m, along its contacts' normals
  Point4 dragged = Point4::Zero();  // m, by friction
  Point4 away = Point4::Zero();     // from what is nearest: of unit length on touching, fading to zero a few mm off
  Point4 drift = Point4::Zero();    // m, over the last third of the iterations: where more of them would lead
  float pull = 0;                   // m, summed over its edges; negative in compression
};

// Cheap projections of stretch and of contact with friction. It knows nothing of bending and guarantees nothing.
class Relaxer {
 public:
  Relaxer(const Cloth& cloth, const Surfaces& surfaces, const World& world, BroadPhase& broad_phase);

  // Starts a step from a clean state, which must outlive it, and lifts `x` out of what the cloth rests on.
  void begin(const State& state, Points& x);

  // Searches afresh for the pairs that may become contacts. `begin` does so once, which serves unless `x` moves far.
  void look_toward(std::span<const Vec3> x);

  // Adds the contacts met on the way to `x`, then improves its cloth. Forces carry over between the calls of a step.
  void relax(Points& x, int iterations);

  std::vector<RelaxTrace> traces() const;
  int contact_count() const { return static_cast<int>(grips_.size()); }

 private:
  // A pair that may become a contact, as it stands at the start.
  struct Watched {
    Pair pair;
    Closest closest;
    double distance;
  };

  // A contact among the cloth's vertices alone: a collider's corners have no weight, and their place is in `rest`.
  struct Grip {
    std::array<int, 4> vertices;
    Eigen::Array4f weights, shares;
    Point4 normal;
    Point4 rest;                      // the weighted sum of positions with the gap just closed and nothing slipped
    Point4 impulse = Point4::Zero();  // what it has added to that sum so far, m
    Point4 last_impulse = Point4::Zero();
    float friction = 0;
    float preload = 0;  // m: the squeeze of a pinch, which the iterations would be slow to find
    bool idle = true;   // both impulses are zero
  };

  Contact contact_for(const Watched& watched, const Closest& closest) const;
  std::optional<Grip> grip_for(const Contact& contact, std::span<const Vec3> x) const;
  std::vector<double> squeezes(std::span<const Contact> contacts, std::span<const Yield> yields) const;
  void add_resting(std::span<const Vec3> x, std::span<const Yield> yields);
  void add_hits(std::span<const Vec3> x);
  void project_grips(float momentum);
  void load(std::span<const Vec3> x);
  void store(Points& x) const;

  const Cloth& cloth_;
  const Surfaces& surfaces_;
  BroadPhase& broad_phase_;
  double reach_, dt_;
  Springs springs_;
  std::vector<double> inverse_masses_;
  std::span<const Vec3> start_;
  Vec3 origin_ = Vec3::Zero();  // of the float32 positions
  std::vector<Point4> points_, last_points_, late_points_;
  std::vector<Watched> watched_;
  std::vector<Grip> grips_;
};

}  // namespace muslin
