#include "muslin/physics/relaxer.hpp"

#include <algorithm>
#include <limits>

#include "muslin/collision/squeeze.hpp"
#include "muslin/mesh/parallel.hpp"
#include "muslin/physics/barrier.hpp"
#include "muslin/physics/drive.hpp"

namespace muslin {
namespace {

constexpr double kGapShare = 0.88;     // of the contact reach: about where the barrier holds resting cloth
constexpr double kWatchedShare = 1.5;  // of the contact reach: pairs this near at the start are contacts
constexpr double kOpeningShare = 0.2;  // of the gap: the most that a tight pair opens in a step, lest it spring apart
constexpr double kTightShare = 0.7;    // of the contact reach: a pair this near may be part of a pinch
constexpr double kContactsPerVertex = 6;
constexpr double kLeastMobility = 1e-3;  // of a mean vertex's; less is all but at a pin, and would fling what is free
constexpr float kMostMomentum = 0.9F;
constexpr int kSpringPasses = 2;  // for each pass over the contacts
constexpr size_t kPairsPerRun = 512;

// A pair that is nearest at a face's rim, or at an edge's end, would be a wall in the way of cloth that slides by.
bool faces_squarely(const Pair& pair, const Closest& closest, std::span<const Vec3> x) {
  const PairAxes axes = pair_axes(pair.kind, corners_of(pair.vertices, x));
  const Vec3 normal = axes.u.cross(axes.v);
  const double along = normal.dot(closest.offset);
  return along * along > 0.9 * normal.squaredNorm() * closest.offset.squaredNorm();
}

}  // namespace

Relaxer::Relaxer(const Cloth& cloth, const Surfaces& surfaces, const World& world, BroadPhase& broad_phase)
    : cloth_(cloth),
      surfaces_(surfaces),
      broad_phase_(broad_phase),
      reach_(world.contact_reach),
      dt_(world.dt),
      springs_(cloth, world.dt),
      inverse_masses_(cloth.inverse_masses),
      points_(cloth.size() + 1, Point4::Zero()) {
  inverse_masses_.resize(surfaces.rest.size(), 0);
}

void Relaxer::begin(const State& state, Points& x) {
  start_ = state.x;
  origin_ = start_[cloth_.rest.triangles[0][0]];
  springs_.release();
  grips_.clear();
  look_toward(x);
  add_resting(x, state.yields);
  load(x);
  project_grips(0);
  store(x);
  late_points_ = points_;
}

void Relaxer::look_toward(std::span<const Vec3> x) {
  const std::vector<Pair> pairs = broad_phase_.pairs(start_, x, kWatchedShare * reach_);
  watched_.resize(pairs.size());
  parallel_for(pairs.size(), kPairsPerRun, [&](size_t i) {
    const Closest closest = closest_points(pairs[i], start_);
    watched_[i] = {pairs[i], closest, closest.distance()};
  });
}

Contact Relaxer::contact_for(const Watched& watched, const Closest& closest) const {
  const double full_gap = kGapShare * contact_reach(watched.pair, surfaces_, reach_);
  return {watched.pair, closest, std::min(full_gap, watched.distance + kOpeningShare * full_gap)};
}

std::optional<Relaxer::Grip> Relaxer::grip_for(const Contact& contact, std::span<const Vec3> x) const {
  const double mobility = contact.mobility(inverse_masses_);
  if (!(mobility > kLeastMobility / cloth_.mean_mass)) return std::nullopt;

  const Vec3 start_offset = contact.offset(start_);
  Vec3 rest = start_offset + contact.normal * (contact.gap - contact.normal.dot(start_offset));
  const int some_cloth = std::min(contact.vertices[0], contact.vertices[3]);
  Grip grip;
  for (int i = 0; i < 4; ++i) {
    const int v = contact.vertices[i];
    const bool cloth = surfaces_.is_cloth(v);
    rest -= contact.weights[i] * (cloth ? origin_ : x[v]);
    grip.vertices[i] = cloth ? v : some_cloth;
    grip.weights[i] = cloth ? static_cast<float>(contact.weights[i]) : 0;
    grip.shares[i] = static_cast<float>(contact.weights[i] * inverse_masses_[v] / mobility);
  }
  grip.normal = to_point4(contact.normal);
  grip.rest = to_point4(rest);
  grip.friction = static_cast<float>(cloth_.friction_at(contact.vertices));
  return grip;
}

// N, for the contacts of a pinch: what the barrier would exert across their gaps, and what the collider's yield does.
std::vector<double> Relaxer::squeezes(std::span<const Contact> contacts, std::span<const Yield> yields) const {
  std::vector<double> forces(contacts.size(), 0);
  const double stiffness = kBarrierPerInertia * cloth_.mean_mass / (dt_ * dt_);
  for (size_t c = 0; c < contacts.size(); ++c) {
    const double distance = contacts[c].normal.dot(contacts[c].offset(start_));
    if (distance < kTightShare * reach_) forces[c] = stiffness * unit_barrier_force(distance, reach_);
  }
  const std::vector<uint8_t> pinched = squeezed(contacts, forces, cloth_.size());
  for (size_t c = 0; c < contacts.size(); ++c) {
    if (pinched[c] == 0) forces[c] = 0;
    for (int i = 0; i < 4 && pinched[c] != 0; ++i) {
      const int v = contacts[c].vertices[i];
      const auto yield = std::ranges::lower_bound(yields, v, {}, &Yield::vertex);
      if (surfaces_.is_cloth(v) || yield == yields.end() || yield->vertex != v) continue;
      forces[c] += kYieldStiffness / kContactsPerVertex *
                   std::abs(contacts[c].weights[i] * yield->offset.dot(contacts[c].normal));
    }
  }
  return forces;
}

void Relaxer::add_resting(std::span<const Vec3> x, std::span<const Yield> yields) {
  const auto contacts =
      parallel_collect<Contact>(watched_.size(), kPairsPerRun, [&](size_t i, std::vector<Contact>& list) {
        const Watched& watched = watched_[i];
        if (watched.distance > kWatchedShare * reach_ || !faces_squarely(watched.pair, watched.closest, start_)) return;
        list.push_back(contact_for(watched, watched.closest));
      });
  const std::vector<double> forces = squeezes(contacts, yields);
  const auto resting = parallel_collect<Grip>(contacts.size(), kPairsPerRun, [&](size_t c, std::vector<Grip>& list) {
    Contact contact = contacts[c];
    // A pinch has no room to open in.
    if (forces[c] > 0) contact.gap = std::min(contact.gap, contact.normal.dot(contact.offset(start_)));
    auto grip = grip_for(contact, x);
    if (!grip) return;
    grip->preload = static_cast<float>(forces[c] * dt_ * dt_ * contact.mobility(inverse_masses_));
    grip->idle = grip->preload == 0;
    list.push_back(*grip);
  });
  // Neighbours in the list share vertices; dealing them apart lets the processor work on several at once.
  const size_t stride = run_count(resting.size(), 8);
  for (size_t first = 0; first < stride; ++first) {
    for (size_t i = first; i < resting.size(); i += stride) grips_.push_back(resting[i]);
  }
}

void Relaxer::add_hits(std::span<const Vec3> x) {
  auto hits = parallel_collect<Hit>(watched_.size(), kPairsPerRun, [&](size_t i, std::vector<Hit>& list) {
    const double gap = std::min(kGapShare * reach_, watched_[i].distance);
    const Pair& pair = watched_[i].pair;
    if (const auto impact = first_impact(pair, start_, x, {0.25 * gap, 0.5 * gap})) list.push_back({pair, *impact});
  });
  keep_earliest(hits, cloth_.size());
  for (const Hit& hit : hits) {
    const Closest closest = closest_points(hit.pair, start_);
    if (const auto grip = grip_for(contact_for({hit.pair, closest, closest.distance()}, hit.impact.closest), x))
      grips_.push_back(*grip);
  }
}

void Relaxer::project_grips(float momentum) {
  for (Grip& grip : grips_) {
    const Point4 impulse = grip.impulse + momentum * (grip.impulse - grip.last_impulse);
    // The impulse that would close the gap and undo the slip, cut back to Coulomb's cone.
    Point4 wanted = impulse + grip.rest;
    for (int i = 0; i < 4; ++i) wanted -= grip.weights[i] * points_[grip.vertices[i]];
    const float along = wanted.dot(grip.normal);
    if (along <= 0 && grip.idle) continue;
    const float push = std::max(along, 0.0F);
    const Point4 drag = wanted - along * grip.normal;
    const float grip_share =
        std::min(1.0F, grip.friction * (push + grip.preload) / std::sqrt(drag.squaredNorm() + 1e-24F));

    grip.last_impulse = grip.impulse;
    grip.impulse = push * grip.normal + grip_share * drag;
    grip.idle = push + grip.preload == 0 && (grip.last_impulse.array() == 0).all();
    const Point4 more = grip.impulse - impulse;
    for (int i = 0; i < 4; ++i) points_[grip.vertices[i]] += grip.shares[i] * more;
  }
}

void Relaxer::load(std::span<const Vec3> x) {
  for (int v = 0; v < cloth_.size(); ++v) points_[v] = to_point4(x[v] - origin_);
}

void Relaxer::store(Points& x) const {
  for (int v = 0; v < cloth_.size(); ++v) {
    if (inverse_masses_[v] > 0) x[v] = origin_ + points_[v].head<3>().cast<double>();
  }
}

void Relaxer::relax(Points& x, int iterations) {
  if (iterations == 0) return;
  add_hits(x);
  load(x);
  last_points_ = points_;
  float least_change = std::numeric_limits<float>::infinity();
  float run_up = 0;
  for (int left = iterations; left > 0; --left) {
    if (left == (iterations + 2) / 3) late_points_ = points_;
    // Nesterov's momentum carries tension across the cloth far faster than plain passes do.
    const float momentum = left == 1 ? 0 : std::min(kMostMomentum, run_up / (run_up + 3));
    for (int v = 0; v < cloth_.size(); ++v) {
      const Point4 now = points_[v];
      points_[v] += momentum * (now - last_points_[v]);
      last_points_[v] = now;
    }
    springs_.carry_on(momentum);
    float change = 0;
    for (int pass = 0; pass < kSpringPasses; ++pass) change = springs_.project(points_);
    project_grips(momentum);

    // Passes without momentum always converge, so it is dropped whenever the changes grow.
    const bool growing = change > 2 * least_change;
    least_change = growing ? change : std::min(least_change, change);
    run_up = growing ? 0 : run_up + 1;
  }
  store(x);
}

std::vector<RelaxTrace> Relaxer::traces() const {
  std::vector<RelaxTrace> traces(cloth_.size());
  const std::vector<float> pulls = springs_.pulls();
  for (int v = 0; v < cloth_.size(); ++v) {
    traces[v].drift = points_[v] - late_points_[v];
    traces[v].pull = pulls[v];
  }
  const auto fading = static_cast<float>(1 / (kWatchedShare * reach_));
  for (const Grip& grip : grips_) {
    Point4 opening = -grip.rest;
    for (int i = 0; i < 4; ++i) opening += grip.weights[i] * points_[grip.vertices[i]];
    const float nearness = std::clamp(1 - fading * opening.dot(grip.normal), 0.0F, 1.0F);
    const Point4 push = grip.normal * grip.impulse.dot(grip.normal);
    for (int i = 0; i < 4; ++i) {
      RelaxTrace& trace = traces[grip.vertices[i]];
      trace.pushed += grip.shares[i] * push;
      trace.dragged += grip.shares[i] * (grip.impulse - push);
      const float weight = nearness * grip.weights[i];
      if (weight * weight > trace.away.squaredNorm()) trace.away = weight * grip.normal;
    }
  }
  return traces;
}

}  // namespace muslin
