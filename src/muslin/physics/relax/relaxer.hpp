#pragma once

#include "muslin/collision/broad_phase.hpp"
#include "muslin/collision/contact.hpp"
#include "muslin/physics/relax/elasticity.hpp"
#include "muslin/physics/relax/grip.hpp"

namespace muslin {

// What relaxing has done to a group of vertices so far in a step. Each is a sum over them, weighted by mass.
struct RelaxTrace {
  // m, over the latest call's last iteration, its last sixth, and the third before that: where more would lead.
  Point4 last = Point4::Zero(), late = Point4::Zero(), earlier = Point4::Zero();
  Point4 pushed = Point4::Zero();   // m, along the contacts' normals
  Point4 dragged = Point4::Zero();  // m, by friction
  float pressed = 0;                // m: the pushes' sizes, which do not cancel in a pinch

  // These count a contact as 1 on touching, fading to 0 a few mm off.
  float touching = 0;
  Point4 away = Point4::Zero();     // the normals
  Point4 slipped = Point4::Zero();  // m
};

// How many edges wide the cloth is, as a multiple of one of 3,600 vertices. Tension travels a few edges in an
// iteration, so the iterations that a cloth needs grow with this.
double span_of(const Cloth& cloth);

// The span, but 1 at least: settings made for 3,600 vertices grow by this, and serve a coarser cloth as they are.
double slowness_of(const Cloth& cloth);

// Cheap projections of stretch, shear, bending and contact with friction. It guarantees nothing.
class Relaxer {
 public:
  Relaxer(const Cloth& cloth, const Surfaces& surfaces, const World& world, BroadPhase& broad_phase);

  // Starts a step from a clean state, which must outlive it, and lifts `x` out of what the cloth rests on.
  void begin(const State& state, Points& x);

  // Searches afresh for the pairs that may become contacts. `begin` does so once, which serves unless `x` moves far.
  // A move that would flood the search is cut short.
  void look_toward(Points& x);

  // Adds the contacts met on the way to `x`, then improves its cloth. Forces carry over between the calls of a step.
  void relax(Points& x, int iterations);

  // `groups` gives each vertex's, below `count`, or -1.
  std::vector<RelaxTrace> traces(std::span<const int> groups, size_t count) const;
  int contact_count() const;

  // m: how far each of the cloth's vertices went in the last sixth of the latest call.
  Points late_moves() const;

  // N, on each of the collider's vertices.
  Points collider_forces() const;

 private:
  std::vector<Contact> watch(Points& x, double resting_within);
  Contact contact_for(const Pair& pair, const Closest& closest, double start_distance) const;
  std::optional<Grip> grip_for(const Contact& contact, size_t index, std::span<const Vec3> x) const;
  std::vector<double> squeezes(std::span<const Contact> contacts, std::span<const Yield> yields) const;
  void add_resting(std::span<const Vec3> x, std::span<const Yield> yields);
  void add_hits(std::span<const Vec3> x);
  float iterate(int region, float momentum, bool with_folds);
  void follow_points(int leaf, float share);
  void load(std::span<const Vec3> x);
  void store(Points& x) const;

  const Cloth& cloth_;
  const Surfaces& surfaces_;
  BroadPhase& broad_phase_;
  double reach_, dt_, fold_passes_;
  Regions regions_;
  std::vector<Elasticity> elasticity_;  // by region
  std::vector<std::vector<Grip>> grips_;
  std::vector<double> inverse_masses_;
  std::span<const Vec3> start_;
  Vec3 origin_ = Vec3::Zero();  // of the float32 positions
  std::vector<Point4> points_, last_points_, halfway_points_, late_points_;
  std::vector<Pair> watched_;     // the pairs that may become contacts
  std::vector<Point4> partings_;  // of each, at the start: the direction across its gap, then the gap
  std::vector<Contact> contacts_;
};

}  // namespace muslin
