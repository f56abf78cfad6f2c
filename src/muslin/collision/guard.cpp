#include "muslin/collision/guard.hpp"

#include <algorithm>

#include "muslin/collision/impact_zones.hpp"
#include "muslin/collision/squeeze.hpp"
#include "muslin/mesh/parallel.hpp"

namespace muslin {
namespace {

constexpr double kRestoredGapPerEdge = 0.035;  // 1 mm on the paper's sheets, whatever the unit of length
constexpr double kLeastGapShare = 0.1;
constexpr int kPasses = 24;
constexpr int kSweepsPerPass = 8;
constexpr double kDeepPerEdge = 0.5;
constexpr double kFarthestCoordinate = 1e9;  // products of larger ones overflow the broad phase's floats

constexpr double kLeastMobility = 0.1;  // below this a contact is all but at a pin, and would fling its free corners

// A moving collider's path is halved until it gets through or a leg is this many cloth edges long.
constexpr double kShortestLegPerEdge = 0.25;
constexpr int kMostTries = 48;

struct Pushes {
  std::vector<int> moved;     // the vertices of the contacts that pushed
  std::vector<double> unmet;  // how hard each contact still pushed in the last sweeps; empty if they settled
};

// Moves the cloth as little as each contact needs, in turn. A contact takes back its push once others have made it
// needless, and so what yields ends no farther off than it must.
Pushes project(const std::vector<Contact>& contacts, std::span<const double> inverse_masses, Points& x) {
  Pushes pushes{{}, std::vector<double>(contacts.size(), 0)};
  std::vector<uint8_t> pushed(contacts.size(), 0);
  std::vector<double> totals(contacts.size(), 0);
  for (int sweep = 0; sweep < kSweepsPerPass; ++sweep) {
    bool settled = true;
    for (size_t c = 0; c < contacts.size(); ++c) {
      const Contact& contact = contacts[c];
      const double shortfall = contact.gap - contact.normal.dot(contact.offset(x));
      if (shortfall < 0.25 * contact.gap && (totals[c] == 0 || shortfall > -contact.gap)) continue;
      const double push = std::max(-totals[c], shortfall / contact.mobility(inverse_masses));
      totals[c] += push;
      contact.apply(contact.normal * push, inverse_masses, x);
      pushed[c] = 1;
      if (sweep >= kSweepsPerPass / 2) pushes.unmet[c] += push;
      settled = false;
    }
    if (settled) {
      pushes.unmet.clear();
      break;
    }
  }
  for (size_t c = 0; c < contacts.size(); ++c) {
    if (pushed[c] != 0) pushes.moved.append_range(contacts[c].vertices);
  }
  return pushes;
}

// A contact's plane is good only near where it was found, and pushing a deep hit out along it would fling the cloth
// sideways. Instead the pair's cloth stays as it met, and from then on travels with the collider, or as one.
void stick_deep_hits(const std::vector<Hit>& hits, const Surfaces& surfaces, std::span<const Vec3> start, Points& end) {
  struct Stop {
    int vertex;
    double time;
    Vec3 place;
  };
  std::vector<Stop> stops;
  for (const auto& [pair, impact] : hits) {
    const Contact contact(pair, impact.closest, 0);
    if (contact.normal.dot(contact.offset(end)) > -kDeepPerEdge * surfaces.mean_edge) continue;
    const bool own = surfaces.is_cloth(pair.vertices[0]) && surfaces.is_cloth(pair.vertices[3]);
    Vec3 shared_move = Vec3::Zero();
    for (int i = 0; i < 4; ++i) {
      const int v = pair.vertices[i];
      shared_move += std::abs(contact.weights[i]) * (own ? 0.5 : surfaces.is_cloth(v) ? 0 : 1) * (end[v] - start[v]);
    }
    for (const int v : pair.vertices) {
      const Vec3 place = start[v] + impact.time * (end[v] - start[v]) + (1 - impact.time) * shared_move;
      if (surfaces.is_cloth(v)) stops.push_back({v, impact.time, place});
    }
  }
  // Each vertex's first stop is written last.
  std::ranges::sort(stops, std::greater(), &Stop::time);
  for (const Stop& stop : stops) end[stop.vertex] = stop.place;
}

}  // namespace

Guard::Guard(const Surfaces& surfaces, BroadPhase& broad_phase, std::span<const int> pins)
    : surfaces_(surfaces), broad_phase_(broad_phase), first_inverse_masses_(surfaces.rest.size(), 0) {
  std::fill_n(first_inverse_masses_.begin(), surfaces.cloth_vertices, 1);
  for (const int pin : pins) first_inverse_masses_[pin] = 0;
}

std::vector<Hit> Guard::hits_among(const std::vector<Pair>& pairs, std::span<const Vec3> start,
                                   std::span<const Vec3> end) {
  ++report_.passes;
  return parallel_collect<Hit>(pairs.size(), 512, [&](size_t i, std::vector<Hit>& hits) {
    const Pair& pair = pairs[i];
    const Corners from = corners_of(pair.vertices, start);
    const Corners to = corners_of(pair.vertices, end);
    if (from == to) return;
    // A pair that starts nearer than the least gap may stay so, but come no nearer.
    const double allowed = std::min(gaps_.least, closest_points(pair.kind, from).distance());
    if (const auto impact = first_impact(pair.kind, from, to, {0.25 * allowed, 0.5 * allowed})) {
      hits.push_back({pair, *impact});
    } else if (const Closest last = closest_points(pair.kind, to);
               last.distance() < std::max(allowed, gaps_.rounding)) {
      hits.push_back({pair, {1, last}});
    }
  });
}

// Where pushing the cloth does not settle its contacts, pins give way, and so does a collider that is closing on it.
void Guard::soften(const std::vector<Contact>& contacts, std::span<const double> unmet, std::span<const Vec3> start,
                   std::span<const Vec3> end) {
  const std::vector<uint8_t> pinched = squeezed(contacts, unmet, surfaces_.cloth_vertices);
  for (size_t c = 0; c < contacts.size(); ++c) {
    for (const int v : contacts[c].vertices) {
      if (surfaces_.is_cloth(v) ? unmet[c] > 0 : pinched[c] != 0 && start[v] != end[v]) inverse_masses_[v] = 1;
    }
  }
}

// Returns the hits that are left.
std::vector<Hit> Guard::push_apart(std::span<const Vec3> start, Points& end) {
  std::vector<Hit> hits = hits_among(broad_phase_.pairs_without_flood(start, end, gaps_.least), start, end);
  std::vector<Contact> contacts;
  for (int pass = 0; pass < kPasses && !hits.empty(); ++pass) {
    std::vector<int> suspects;
    for (const Hit& hit : hits) suspects.append_range(hit.pair.vertices);
    keep_earliest(hits, surfaces_.cloth_vertices);
    stick_deep_hits(hits, surfaces_, start, end);
    for (const Hit& hit : hits) {
      // Layers that were already packed tight are not prised open.
      const double gap = std::clamp(closest_points(hit.pair, start).distance(), 2 * gaps_.least, gaps_.restored);
      contacts.emplace_back(hit.pair, hit.impact.closest, gap);
      if (contacts.back().mobility(inverse_masses_) > kLeastMobility) continue;
      for (const int v : hit.pair.vertices) {
        if (surfaces_.is_cloth(v)) inverse_masses_[v] = 1;
      }
    }
    const auto [moved, unmet] = project(contacts, inverse_masses_, end);
    suspects.append_range(moved);
    // Every pair holds cloth, so a firm collider's vertices, which a floor shares with everything, need no mark.
    std::erase_if(suspects, [&](int v) { return !surfaces_.is_cloth(v) && inverse_masses_[v] == 0; });
    if (!unmet.empty()) soften(contacts, unmet, start, end);
    hits = hits_among(broad_phase_.pairs_around(suspects, start, end, gaps_.least), start, end);
  }
  return hits;
}

// Ends because every pass merges groups, and one group cannot collide.
void Guard::hold_together(std::vector<Hit> hits, std::span<const Vec3> start, Points& end) {
  if (hits.empty()) return;
  ImpactZones zones(start, end, surfaces_.cloth_vertices);
  std::vector<uint8_t> held(surfaces_.rest.size(), 0);
  while (!hits.empty()) {
    for (const Hit& hit : hits) zones.merge(hit.pair);
    const std::vector<int> moved = zones.move(end);
    for (const int v : moved) held[v] = 1;
    std::vector<Pair> pairs = broad_phase_.pairs_around(moved, start, end, gaps_.least);
    std::erase_if(pairs, [&](const Pair& pair) { return zones.together(pair); });
    hits = hits_among(pairs, start, end);
  }
  report_.held_vertices += static_cast<int>(std::count(held.begin(), held.begin() + surfaces_.cloth_vertices, 1));
}

void Guard::follow_collider(std::span<const Vec3> start, Points& x) {
  const size_t cloth = surfaces_.cloth_vertices;
  const Points proposal = x;
  const auto commanded = std::span(proposal).subspan(cloth);
  const double shortest_share =
      kShortestLegPerEdge * surfaces_.mean_edge / farthest_apart(start.subspan(cloth), commanded);

  Points now(start.begin(), start.end());
  double done = 0;
  double share = 1;
  for (int tries = 1; done < 1; ++tries) {
    const bool last_try = tries == kMostTries;
    const double next = last_try ? 1 : std::min(1.0, done + share);
    for (size_t v = 0; v < x.size(); ++v) {
      const Vec3 move = proposal[v] - start[v];
      const bool is_driven = first_inverse_masses_[v] == 0 || (done == 0 && next == 1);
      x[v] = is_driven ? Vec3(proposal[v] - (1 - next) * move) : Vec3(now[v] + (next - done) * move);
    }
    if (std::vector<Hit> hits = push_apart(now, x); !hits.empty()) {
      const Points wanted = x;
      hold_together(std::move(hits), now, x);
      const bool bent = farthest_apart(std::span(x).subspan(cloth), std::span(wanted).subspan(cloth)) > gaps_.rounding;
      if (bent && !last_try && next - done > shortest_share) {
        share = (next - done) / 2;
        continue;
      }
    }
    share *= 2;
    now = x;
    done = next;
    ++report_.legs;
  }
  report_.collider_yield_m = farthest_apart(std::span(x).subspan(cloth), commanded);
}

GuardReport Guard::operator()(std::span<const Vec3> start, Points& x, std::span<const Yield> yielding) {
  const size_t cloth = surfaces_.cloth_vertices;
  inverse_masses_ = first_inverse_masses_;
  for (const Yield& yield : yielding) inverse_masses_[yield.vertex] = 1;
  bool collider_moves = false;
  for (size_t v = 0; v < x.size(); ++v) {
    if (!(x[v].array().abs() < kFarthestCoordinate).all()) x[v] = start[v];
    collider_moves |= v >= cloth && x[v] != start[v];
  }
  gaps_.rounding =
      float32_gap(start, x, [&](size_t v) { return v >= cloth && inverse_masses_[v] == 0 && x[v] == start[v]; });
  gaps_.least = std::max(kLeastGapShare * kRestoredGapPerEdge * surfaces_.mean_edge, gaps_.rounding);
  gaps_.restored = std::max(kRestoredGapPerEdge * surfaces_.mean_edge, 2 * gaps_.least);

  report_ = {};
  if (collider_moves) {
    follow_collider(start, x);
  } else {
    hold_together(push_apart(start, x), start, x);
    report_.legs = 1;
  }
  return report_;
}

}  // namespace muslin
