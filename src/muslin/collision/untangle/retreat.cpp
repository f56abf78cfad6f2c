#include "muslin/collision/untangle/retreat.hpp"

#include <algorithm>
#include <utility>

#include "muslin/collision/crossings.hpp"
#include "muslin/mesh/parallel.hpp"
#include "muslin/mesh/shells.hpp"
#include "muslin/mesh/topology.hpp"

namespace muslin {
namespace {

constexpr int kMostRounds = 150;
constexpr double kStepPerDepth = 0.02;
constexpr int kRoundsPerRing = 8;  // the retreat widens, since a finger through the cloth must be drawn in tip first
constexpr size_t kClothSamples = 200;
constexpr size_t kProbes = 9;
constexpr double kClosedWithin = 0.15;  // of the winding number that a closed shell has on its surface
constexpr double kContainedShare = 0.85;

// Cloth belongs outside a closed shell, unless nearly all of it is inside; by an open shell, where most of it is.
bool faces_the_cloth(const Triangles& shell, std::span<const Vec3> x, int cloth_vertices) {
  // The winding number steps by 1 across a face, and on the face it is half way.
  std::vector<double> levels;
  for (size_t t = 0; t < shell.size(); t += run_count(shell.size(), kProbes)) {
    const Vec3 centre = (x[shell[t][0]] + x[shell[t][1]] + x[shell[t][2]]) / 3;
    levels.push_back(winding_number(centre, x, std::span(shell).first(t)) +
                     winding_number(centre, x, std::span(shell).subspan(t + 1)));
  }
  std::ranges::sort(levels);
  const double level = levels[levels.size() / 2];
  const double behind = parallel_sum(kClothSamples, 16, [&](size_t sample) {
    // Cloth that lies exactly in a floor belongs on top of it.
    return winding_number(x[sample * cloth_vertices / kClothSamples] + Vec3(0, 1e-7, 0), x, shell) > level
               ? 1.0 / kClothSamples
               : 0;
  });
  if (std::abs(std::abs(level) - 0.5) > kClosedWithin) return behind < 0.5;
  return behind < (level > 0 ? kContainedShare : 1 - kContainedShare);
}

// The collider welded by place, since a soup's faces must shrink as one surface.
class Skin {
 public:
  Skin(const Surfaces& surfaces, std::span<const Vec3> x)
      : cloth_vertices_(surfaces.cloth_vertices), welded_(first_at_same_place(x.subspan(cloth_vertices_))) {
    for (int& first : welded_) first += cloth_vertices_;
    Triangles triangles;
    for (const auto& [a, b, c] : surfaces.collider_triangles) triangles.push_back({weld(a), weld(b), weld(c)});
    unsided_ = shells(triangles);
    adjacency_ = Adjacency(static_cast<int>(x.size()), unique_edges(triangles));
  }

  // Marks the vertices within so many rings of the crossings.
  std::vector<uint8_t> around(const std::vector<EdgeFace>& crossings, int rings) const {
    std::vector<int> front;
    for (const auto& [edge, face] : crossings) {
      for (const int v : {edge[0], edge[1], face[0], face[1], face[2]}) {
        if (v >= cloth_vertices_) front.push_back(weld(v));
      }
    }
    std::vector<uint8_t> marks(cloth_vertices_ + welded_.size(), 0);
    for (int ring = 0; ring <= rings; ++ring) {
      for (const int v : std::exchange(front, {})) {
        if (std::exchange(marks[v], 1) == 0) front.append_range(adjacency_.of(v));
      }
    }
    return marks;
  }

  // Inward, and toward the neighbours' centre, which draws thin parts back along their length.
  void shrink(std::span<const uint8_t> marks, double step, std::span<const Vec3> given, Points& x) {
    take_sides(marks, given);
    const Points before = x;
    const Points normals = vertex_normals(before, sided_);
    for (int v = cloth_vertices_; v < std::ssize(x); ++v) {
      const int at = weld(v);
      if (marks[at] == 0) continue;
      Vec3 ironing = (adjacency_.centre(at, before) - before[at]) / 2;
      ironing -= normals[at] * std::max(0.0, normals[at].dot(ironing));
      // A part that is thinner than the step would turn inside out.
      const double inward = std::min(step, adjacency_.nearest(at, before) / 4);
      x[v] += ironing * (step / std::max(step, ironing.norm())) - inward * normals[at];
    }
  }

 private:
  int weld(int v) const { return welded_[v - cloth_vertices_]; }

  // Winds the shells that are newly involved so that they face the cloth.
  void take_sides(std::span<const uint8_t> marks, std::span<const Vec3> given) {
    std::erase_if(unsided_, [&](const Triangles& shell) {
      if (std::ranges::none_of(shell, [&](const Triangle& t) { return marks[t[0]] != 0; })) return false;
      const bool keeps = faces_the_cloth(shell, given, cloth_vertices_);
      for (const auto& [a, b, c] : shell) sided_.push_back(keeps ? Triangle{a, b, c} : Triangle{a, c, b});
      return true;
    });
  }

  int cloth_vertices_;
  std::vector<int> welded_;
  std::vector<Triangles> unsided_;
  Triangles sided_;
  Adjacency adjacency_;
};

}  // namespace

bool retreat(const Surfaces& surfaces, BroadPhase& broad_phase, double depth, Points& x) {
  const Points given = x;
  Skin skin(surfaces, given);
  for (int round = 0; round < kMostRounds; ++round) {
    const std::vector<EdgeFace> crossings = find_crossings(broad_phase, x, false);
    if (crossings.empty()) return true;
    if (crossings.size() == Crossings::kMostCounted) break;
    skin.shrink(skin.around(crossings, 1 + round / kRoundsPerRing), kStepPerDepth * depth, given, x);
  }
  return false;
}

}  // namespace muslin
