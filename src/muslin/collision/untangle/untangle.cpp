#include "muslin/collision/untangle/untangle.hpp"

#include <algorithm>
#include <set>

#include "muslin/collision/guard.hpp"
#include "muslin/collision/untangle/contours.hpp"
#include "muslin/collision/untangle/retreat.hpp"
#include "muslin/mesh/topology.hpp"
#include "muslin/mesh/trajectory.hpp"

namespace muslin {
namespace {

constexpr double kFarthestPerDiagonal = 0.05;  // a cloth that must move more was misplaced, and a guess would mislead
constexpr double kLegPerEdge = 0.25;
constexpr int kMostLegs = 100;
constexpr int kReturns = 4;

Mesh faces_at(const std::vector<EdgeFace>& crossings, const Surfaces& surfaces, std::span<const Vec3> x) {
  const FacesOfEdges cloth(surfaces.cloth_triangles);
  const FacesOfEdges collider(surfaces.collider_triangles);
  std::set<Triangle> faces;
  for (const auto& [edge, face] : crossings) {
    faces.insert(face);
    const bool own = surfaces.is_cloth(edge[0]);
    for (const auto& side : (own ? cloth : collider).of(edge))
      faces.insert((own ? surfaces.cloth_triangles : surfaces.collider_triangles)[side.face]);
  }
  return mesh_of(x, {faces.begin(), faces.end()});
}

bool touches_at_a_corner(const EdgeFace& pair, std::span<const Vec3> x) {
  return std::ranges::any_of(pair.face, [&](int v) { return x[v] == x[pair.edge[0]] || x[v] == x[pair.edge[1]]; });
}

class Untangler {
 public:
  Untangler(const Surfaces& surfaces, BroadPhase& broad_phase, std::span<const Vec3> given)
      : surfaces_(surfaces),
        broad_phase_(broad_phase),
        given_(given),
        limit_(kFarthestPerDiagonal * bounds(given.first(surfaces.cloth_vertices)).diagonal().norm()) {}

  void free_from_itself(Points& x) {
    const std::vector<EdgeFace> crossings = find_crossings(broad_phase_, given_, true);
    if (std::ranges::any_of(crossings, [&](const EdgeFace& pair) { return touches_at_a_corner(pair, given_); })) {
      fail(true, x, "since separate vertices stand at one place; weld its seams and remove repeated faces");
    }
    const auto cloth = std::span(x).first(surfaces_.cloth_vertices);
    const auto given = given_.first(cloth.size());
    const Surfaces alone({{given.begin(), given.end()}, surfaces_.cloth_triangles, {}}, {});
    BroadPhase broad_phase(alone);
    Points freed = alone.rest;
    const bool parted = shrink_contours(alone, broad_phase, freed);
    // That moved more than it had to, so the guard takes back all that it can.
    Guard guard(alone, broad_phase);
    for (int round = 0; parted && round < kReturns; ++round) {
      Points nearer = alone.rest;
      guard(freed, nearer);
      freed = std::move(nearer);
    }
    std::ranges::copy(freed, cloth.begin());
    settle(true, x);
  }

  // The collider draws back until the cloth is clear, and then returns to its pose, pushing the cloth ahead of it.
  void free_from_collider(Points& x) {
    if (retreat(surfaces_, broad_phase_, limit_, x)) {
      const size_t cloth = surfaces_.cloth_vertices;
      const Points withdrawn = x;
      const double way = farthest_apart(std::span(x).subspan(cloth), given_.subspan(cloth));
      const int legs = static_cast<int>(std::min<double>(kMostLegs, 1 + way / (kLegPerEdge * surfaces_.mean_edge)));
      Guard guard(surfaces_, broad_phase_);
      for (int left = legs - 1; left >= 0; --left) {
        Points next = x;
        for (size_t v = cloth; v < x.size(); ++v) next[v] = given_[v] + (withdrawn[v] - given_[v]) * left / legs;
        guard(x, next);
        x = std::move(next);
      }
    }
    settle(false, x);
  }

 private:
  void settle(bool own, Points& x) {
    x = to_points(to_frame(x));
    const bool clean =
        find_crossings(broad_phase_, x, true).empty() && (own || find_crossings(broad_phase_, x, false).empty());
    if (clean && farthest_apart(x, given_) <= limit_) return;
    fail(own, x,
         fmt::format("too deeply to be freed by moving it {:.2g} m or less; {}", limit_,
                     own ? "part its layers" : "check its place and its units, or use --drop"));
  }

  // The place that it names is the crossing that moved the most, or else any.
  [[noreturn]] void fail(bool own, std::span<const Vec3> x, const std::string& cause) {
    std::vector<EdgeFace> crossings = find_crossings(broad_phase_, given_, own);
    if (crossings.empty()) crossings = find_crossings(broad_phase_, given_, !own);
    const auto cloth_end = [&](const EdgeFace& pair) { return std::min(pair.edge[0], pair.face[0]); };
    const int worst = cloth_end(std::ranges::max(crossings, {}, [&](const EdgeFace& pair) {
      return (x[pair.edge[0]] - given_[pair.edge[0]]).norm() + (x[pair.face[0]] - given_[pair.face[0]]).norm();
    }));
    const Vec3& at = given_[worst];
    throw TangleError(
        fmt::format("the cloth starts through {} in {} places, as at its vertex {} ({:.4g}, {:.4g}, {:.4g}), {}",
                    own ? "itself" : "the collider", crossings.size(), worst, at.x(), at.y(), at.z(), cause),
        faces_at(crossings, surfaces_, given_));
  }

  const Surfaces& surfaces_;
  BroadPhase& broad_phase_;
  std::span<const Vec3> given_;
  double limit_;  // m
};

}  // namespace

UntangleReport untangle(const Surfaces& surfaces, Points& x) {
  BroadPhase broad_phase(surfaces);
  UntangleReport report{count_crossings(broad_phase, x)};
  if (report.found.total() == 0) return report;
  Untangler untangler(surfaces, broad_phase, x);
  Points freed = x;
  if (report.found.self > 0) untangler.free_from_itself(freed);
  untangler.free_from_collider(freed);
  for (int v = 0; v < surfaces.cloth_vertices; ++v) {
    report.moved_vertices += int{freed[v] != x[v]};
    report.farthest_move_m = std::max(report.farthest_move_m, (freed[v] - x[v]).norm());
  }
  x = std::move(freed);
  return report;
}

}  // namespace muslin
