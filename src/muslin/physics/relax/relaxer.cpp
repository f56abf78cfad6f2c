#include "muslin/physics/relax/relaxer.hpp"

#include <algorithm>

#include "muslin/collision/squeeze.hpp"
#include "muslin/mesh/parallel.hpp"
#include "muslin/physics/barrier.hpp"
#include "muslin/physics/drive.hpp"
#include "muslin/physics/relax/momentum.hpp"
#include "muslin/physics/relax/yielding_barrier.hpp"

namespace muslin {
namespace {

constexpr double kGapShare = 0.88;     // of the contact reach: about where the barrier holds resting cloth
constexpr double kWatchedShare = 1.5;  // of the contact reach: pairs this near at the start are contacts
constexpr double kWatchedPerEdge =
    0.25;                              // but in a fine cloth every neighbour would be, so there it is nearer the reach
constexpr double kOpeningShare = 0.2;  // of the gap: the most that a tight pair opens in a step, lest it spring apart
constexpr double kTightShare = 0.7;    // of the contact reach: a pair this near may be part of a pinch
constexpr double kContactsPerVertex = 6;
constexpr double kLeastMobility = 1e-3;  // of a mean vertex's; less is all but at a pin, and would fling what is free
constexpr double kTypicalVertices = 3600;
constexpr double kDamping = 0.1;     // of the momentum on a typical cloth; with less, overshooting ripples it
constexpr double kStiffShare = 0.7;  // of the iterations: folds that need more passes join the momentum
constexpr size_t kPairsPerRun = 512;

// A pair that is nearest at a face's rim, or at an edge's end, would be a wall in the way of cloth that slides by.
bool faces_squarely(PairKind kind, const Corners& corners, const Closest& closest) {
  const PairAxes axes = pair_axes(kind, corners);
  const Vec3 normal = axes.u.cross(axes.v);
  const double along = normal.dot(closest.offset);
  return along * along > 0.9 * normal.squaredNorm() * closest.offset.squaredNorm();
}

// How far the whole of the first primitive is beyond the second, along a unit direction. They are no nearer than that.
double gap_along(const Vec3& direction, PairKind kind, const Corners& x) {
  const auto along = [&](int corner) { return direction.dot(x[corner] - x[0]); };
  const int first = first_size(kind);
  return std::min(0.0, along(first - 1)) - std::max({along(first), along(2), along(3)});
}

double watched_distance(const Surfaces& surfaces, double reach) {
  return std::clamp(kWatchedPerEdge * surfaces.mean_edge, reach, kWatchedShare * reach);
}

}  // namespace

double span_of(const Cloth& cloth) { return std::sqrt(cloth.size() / kTypicalVertices); }

double slowness_of(const Cloth& cloth) { return std::max(1.0, span_of(cloth)); }

Relaxer::Relaxer(const Cloth& cloth, const Surfaces& surfaces, const World& world, BroadPhase& broad_phase)
    : cloth_(cloth),
      surfaces_(surfaces),
      broad_phase_(broad_phase),
      reach_(world.contact_reach),
      dt_(world.dt),
      fold_passes_(fold_passes_needed(cloth, world.dt)),
      regions_(cloth.rest.vertices),
      elasticity_(Elasticity::of(cloth, regions_, world.dt)),
      grips_(elasticity_.size()),
      inverse_masses_(cloth.inverse_masses),
      points_(regions_.slot_count(), Point4::Zero()) {
  inverse_masses_.resize(surfaces.rest.size(), 0);
}

void Relaxer::begin(const State& state, Points& x) {
  start_ = state.x;
  origin_ = start_[cloth_.rest.triangles[0][0]];
  parallel_for(elasticity_.size(), 1, [&](size_t region) {
    elasticity_[region].release();
    grips_[region].clear();
  });
  contacts_ = watch(x, kWatchedShare * reach_);
  add_resting(x, state.yields);
  load(x);
  for (std::vector<Grip>& grips : grips_) {
    for (Grip& grip : grips) grip.project(points_, 0);
  }
  store(x);
  last_points_ = halfway_points_ = late_points_ = points_;
}

void Relaxer::look_toward(Points& x) { watch(x, 0); }

// Returns the contacts of the pairs that start at rest on each other, within that distance.
std::vector<Contact> Relaxer::watch(Points& x, double resting_within) {
  watched_ = broad_phase_.pairs_without_flood(start_, x, watched_distance(surfaces_, reach_));
  partings_.resize(watched_.size());
  return parallel_collect<Contact>(watched_.size(), kPairsPerRun, [&](size_t i, std::vector<Contact>& resting) {
    const Pair& pair = watched_[i];
    const Corners corners = corners_of(pair.vertices, start_);
    const Closest closest = closest_points(pair.kind, corners);
    const double distance = closest.distance();
    partings_[i] = to_point4(closest.offset / distance, distance);
    if (distance <= resting_within && faces_squarely(pair.kind, corners, closest))
      resting.push_back(contact_for(pair, closest, distance));
  });
}

Contact Relaxer::contact_for(const Pair& pair, const Closest& closest, double start_distance) const {
  const double full_gap = kGapShare * contact_reach(pair, surfaces_, reach_);
  return {pair, closest, std::min(full_gap, start_distance + kOpeningShare * full_gap)};
}

std::optional<Grip> Relaxer::grip_for(const Contact& contact, size_t index, std::span<const Vec3> x) const {
  const double mobility = contact.mobility(inverse_masses_);
  if (!(mobility > kLeastMobility / cloth_.mean_mass)) return std::nullopt;

  const Vec3 start_offset = contact.offset(start_);
  Vec3 rest = start_offset + contact.normal * (contact.gap - contact.normal.dot(start_offset));
  const int some_cloth = std::min(contact.vertices[0], contact.vertices[3]);
  Grip grip;
  std::array<int, 4> vertices{};
  for (int i = 0; i < 4; ++i) {
    const int v = contact.vertices[i];
    const bool cloth = surfaces_.is_cloth(v);
    rest -= contact.weights[i] * (cloth ? origin_ : x[v]);
    vertices[i] = cloth ? v : some_cloth;
    grip.slots[i] = regions_.slot(vertices[i]);
    grip.weights[i] = cloth ? static_cast<float>(contact.weights[i]) : 0;
    grip.shares[i] = static_cast<float>(contact.weights[i] * inverse_masses_[v] / mobility);
  }
  grip.contact = static_cast<int>(index);
  grip.region = regions_.holding(vertices);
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
  const std::vector<double> forces = squeezes(contacts_, yields);
  const auto grips = parallel_collect<Grip>(contacts_.size(), kPairsPerRun, [&](size_t c, std::vector<Grip>& list) {
    Contact contact = contacts_[c];
    // A pinch has no room to open in.
    if (forces[c] > 0) contact.gap = std::min(contact.gap, contact.normal.dot(contact.offset(start_)));
    auto grip = grip_for(contact, c, x);
    if (!grip) return;
    grip->preload = static_cast<float>(forces[c] * dt_ * dt_ * contact.mobility(inverse_masses_));
    grip->idle = grip->preload == 0;
    list.push_back(*grip);
  });
  // Neighbours in the list share vertices; dealing them apart lets the processor work on several at once.
  const size_t stride = run_count(grips.size(), 8);
  for (size_t first = 0; first < stride; ++first) {
    for (size_t i = first; i < grips.size(); i += stride) grips_[grips[i].region].push_back(grips[i]);
  }
}

void Relaxer::add_hits(std::span<const Vec3> x) {
  auto hits = parallel_collect<Hit>(watched_.size(), kPairsPerRun, [&](size_t i, std::vector<Hit>& list) {
    const double gap = std::min<double>(kGapShare * reach_, partings_[i].w());
    const Pair& pair = watched_[i];
    const Corners to = corners_of(pair.vertices, x);
    // The direction that parted a pair at the start mostly still does at the end, and then it did all the way.
    if (gap_along(partings_[i].head<3>().cast<double>(), pair.kind, to) > 0.5 * gap) return;
    const Corners from = corners_of(pair.vertices, start_);
    if (const auto impact = first_impact(pair.kind, from, to, {0.25 * gap, 0.5 * gap})) list.push_back({pair, *impact});
  });
  keep_earliest(hits, cloth_.size());
  for (const Hit& hit : hits) {
    contacts_.push_back(contact_for(hit.pair, hit.impact.closest, closest_points(hit.pair, start_).distance()));
    if (const auto grip = grip_for(contacts_.back(), contacts_.size() - 1, x)) grips_[grip->region].push_back(*grip);
  }
}

void Relaxer::load(std::span<const Vec3> x) {
  for (int v = 0; v < cloth_.size(); ++v) points_[regions_.slot(v)] = to_point4(x[v] - origin_, inverse_masses_[v]);
}

void Relaxer::store(Points& x) const {
  for (int v = 0; v < cloth_.size(); ++v) {
    if (inverse_masses_[v] > 0) x[v] = origin_ + points_[regions_.slot(v)].head<3>().cast<double>();
  }
}

// Returns a measure of how much the faces had left unmet.
float Relaxer::iterate(int region, float momentum, bool with_folds) {
  if (region >= regions_.leaf_count()) {
    for (int slot = regions_.first_slot(region), end = regions_.spare_slot(region); slot < end; ++slot) {
      const Point4 now = points_[slot];
      points_[slot] += momentum * (now - last_points_[slot]);
      last_points_[slot] = now;
    }
  }
  Elasticity& elasticity = elasticity_[region];
  if (with_folds) elasticity.project_folds(points_, momentum);
  elasticity.project_faces(points_, momentum);
  const float unmet = elasticity.project_faces(points_, std::nullopt);
  for (Grip& grip : grips_[region]) grip.project(points_, momentum);
  return unmet;
}

// Taking the points from the last ones before a pass, and adding them after, keeps that pass out of the momentum.
void Relaxer::follow_points(int leaf, float share) {
  for (int slot = regions_.first_slot(leaf), end = regions_.spare_slot(leaf); slot < end; ++slot)
    last_points_[slot] += share * points_[slot];
}

void Relaxer::relax(Points& x, int iterations) {
  if (iterations == 0) return;
  add_hits(x);
  load(x);
  last_points_ = halfway_points_ = late_points_ = points_;
  std::vector<float> unmet(regions_.end());
  const bool stiff = fold_passes_ > kStiffShare * iterations;
  Momentum momentum(static_cast<float>(1 - kDamping / slowness_of(cloth_)));
  const int fold_period = std::max(1, static_cast<int>(iterations / fold_passes_));
  YieldingBarrier barrier;
  const int leaves = regions_.leaf_count();
  on_team(leaves, [&](size_t rank, size_t team) {
    // A level of the tree has as many regions as the number of its first.
    const auto on_level = [&](int first, const auto& work) {
      const auto [begin, end] = share_of(first, rank, team);
      for (size_t i = begin; i < end; ++i) work(first + static_cast<int>(i));
    };
    const auto from_the_leaves_up = [&](const auto& work) {
      for (int first = leaves; first >= Regions::kWhole; first /= 2) {
        // Where a level is shared evenly, a thread's regions are made of its own on the level below.
        if (first < leaves && first % team != 0) barrier.wait(team);
        on_level(first, work);
      }
      barrier.wait(team);
    };
    for (int left = iterations; left > 0; --left) {
      const bool folds_first = !stiff && (iterations - left) % fold_period == 0;
      if (folds_first) {
        on_level(leaves, [&](int leaf) { follow_points(leaf, -1); });
        from_the_leaves_up([&](int region) { elasticity_[region].project_folds(points_, 0); });
        on_level(leaves, [&](int leaf) { follow_points(leaf, 1); });
      }
      const float carried = left == 1 ? 0 : momentum.share();
      from_the_leaves_up([&](int region) {
        unmet[region] = iterate(region, carried, stiff);
        if (region != Regions::kWhole) return;
        momentum.observe(std::accumulate(unmet.begin(), unmet.end(), 0.0F), folds_first);
        if (left == iterations / 2 + 1) halfway_points_ = points_;
        if (left == iterations / 6 + 1) late_points_ = points_;
      });
    }
  });
  store(x);
}

int Relaxer::contact_count() const {
  size_t count = 0;
  for (const std::vector<Grip>& grips : grips_) count += grips.size();
  return static_cast<int>(count);
}

Points Relaxer::late_moves() const {
  Points moves(cloth_.size());
  for (int v = 0; v < cloth_.size(); ++v)
    moves[v] = (points_[regions_.slot(v)] - late_points_[regions_.slot(v)]).head<3>().cast<double>();
  return moves;
}

Points Relaxer::collider_forces() const {
  Points forces(surfaces_.rest.size(), Vec3::Zero());
  for (const std::vector<Grip>& grips : grips_) {
    for (const Grip& grip : grips) {
      const Contact& contact = contacts_[grip.contact];
      const Point4 impulse = grip.impulse + grip.preload * grip.normal;
      const Vec3 force = impulse.head<3>().cast<double>() / (contact.mobility(inverse_masses_) * dt_ * dt_);
      for (int i = 0; i < 4; ++i) forces[contact.vertices[i]] += contact.weights[i] * force;
    }
  }
  return {forces.begin() + cloth_.size(), forces.end()};
}

std::vector<RelaxTrace> Relaxer::traces(std::span<const int> groups, size_t count) const {
  std::vector<RelaxTrace> traces(count + 1);
  std::vector<size_t> group_at(points_.size(), count);
  std::vector<float> mass_at(points_.size(), 0);
  for (int v = 0; v < cloth_.size(); ++v) {
    const int slot = regions_.slot(v);
    if (groups[v] >= 0) group_at[slot] = groups[v];
    const float mass = mass_at[slot] = static_cast<float>(cloth_.masses[v]);
    RelaxTrace& trace = traces[group_at[slot]];
    trace.last += mass * (points_[slot] - last_points_[slot]);
    trace.late += mass * (points_[slot] - late_points_[slot]);
    trace.earlier += mass * (late_points_[slot] - halfway_points_[slot]);
  }
  const auto fading = static_cast<float>(1 / (kWatchedShare * reach_));
  for (const std::vector<Grip>& grips : grips_) {
    for (const Grip& grip : grips) {
      const Point4 opening = grip.opening(points_);
      const float gap = opening.dot(grip.normal), nearness = std::min(1.0F, 1 - fading * gap);
      if (nearness <= 0 && grip.idle) continue;
      const Point4 push = grip.normal * grip.impulse.dot(grip.normal), slip = opening - gap * grip.normal;
      for (int i = 0; i < 4; ++i) {
        RelaxTrace& trace = traces[group_at[grip.slots[i]]];
        const float mass = mass_at[grip.slots[i]], weight = mass * std::max(0.0F, nearness) * grip.weights[i];
        trace.pushed += mass * grip.shares[i] * push;
        trace.dragged += mass * grip.shares[i] * (grip.impulse - push);
        trace.away += weight * grip.normal;
        trace.slipped += weight * slip;
        trace.touching += std::abs(weight);
        trace.pressed += mass * std::abs(grip.shares[i]) * (grip.impulse.dot(grip.normal) + grip.preload);
      }
    }
  }
  traces.pop_back();
  return traces;
}

}  // namespace muslin
