#include "muslin/collision/untangle/contours.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "muslin/collision/crossings.hpp"
#include "muslin/mesh/disjoint_sets.hpp"
#include "muslin/mesh/topology.hpp"

namespace muslin {
namespace {

constexpr int kMostRounds = 400;
constexpr double kFirstStepPerEdge = 0.02;
constexpr double kLastStepPerEdge = 0.2;
constexpr int kRoundsToFullStep = 60;
constexpr double kIroningShare = 0.1;  // of the way to the neighbours' centre, in a round at full step
constexpr double kWayBackWeight = 2;
constexpr int kMostCrossingsPerVertex = 2;  // beyond this the cloth is not slightly tangled, but a knot

// Moving the edge along the result shortens the contour fastest. For each face on the edge it is
// R - N (E . R) / (E . N), where R runs along the contour into that face, and N is normal to the face that is crossed.
Vec3 shortening(const EdgeFace& pair, const FacesOfEdges& faces, std::span<const Vec3> x) {
  const Vec3 edge = x[pair.edge[1]] - x[pair.edge[0]];
  const Vec3 normal = area_normal(x, pair.face).normalized();
  const double steepness = edge.dot(normal);
  if (steepness == 0) return normal;
  Vec3 sum = Vec3::Zero();
  for (const auto& side : faces.of(pair.edge)) {
    const Vec3 inward = x[side.far_corner] - x[pair.edge[0]];
    const Vec3 along = (inward - edge * (inward.dot(normal) / steepness)).normalized();
    sum += along - normal * (edge.dot(along) / steepness);
  }
  return sum / std::sqrt(sum.squaredNorm() + 0.25);
}

// Where the contours cut a sheet in two, the smaller part is the one that has gone through. For each crossing, this is
// the way that takes it back, as long as that part is surely the smaller.
Points ways_back(const std::vector<EdgeFace>& crossings, std::span<const Edge> edges, std::span<const Vec3> x) {
  DisjointSets parts(x.size());
  std::set<Edge> cut;
  for (const EdgeFace& pair : crossings) cut.insert(pair.edge);
  for (const Edge& edge : edges) {
    if (!cut.contains(edge)) parts.join(edge[0], edge[1]);
  }
  std::vector<double> sizes(x.size(), 0);
  for (int v = 0; v < std::ssize(x); ++v) ++sizes[parts.find(v)];
  Points ways;
  for (const auto& [edge, face] : crossings) {
    const double first = sizes[parts.find(edge[0])];
    const double second = sizes[parts.find(edge[1])];
    const Vec3 normal = area_normal(x, face).normalized();
    ways.emplace_back(normal * std::copysign(1, normal.dot(x[edge[0]] - x[edge[1]])) * (first - second) /
                      (first + second));
  }
  return ways;
}

// For each crossing, the sum of the pushes along its contour on the edge's sheet. Alone, a straight stretch of
// contour has nowhere to go.
Points contour_sums(const std::vector<EdgeFace>& crossings, std::span<const Vec3> pushes, const FacesOfEdges& faces,
                    const Triangles& triangles) {
  // Two faces that cross hold one segment, which has a number for each of them: 2n and 2n + 1.
  std::map<std::pair<Triangle, Triangle>, int> segments;
  const auto number = [&](const Triangle& ours, const Triangle& theirs) {
    return 2 * segments.try_emplace(std::minmax(ours, theirs), segments.size()).first->second + int{ours < theirs};
  };
  std::vector<int> firsts;
  std::vector<Edge> links;
  for (const auto& [edge, face] : crossings) {
    firsts.push_back(number(triangles[faces.of(edge)[0].face], face));
    for (const auto& side : faces.of(edge)) links.push_back({firsts.back(), number(triangles[side.face], face)});
  }
  DisjointSets sheets(2 * segments.size());
  for (const auto& [a, b] : links) {
    sheets.join(a, b);
    sheets.join(a ^ 1, b ^ 1);
  }
  Points by_sheet(2 * segments.size(), Vec3::Zero());
  for (size_t c = 0; c < crossings.size(); ++c) {
    by_sheet[sheets.find(firsts[c])] += pushes[c];
    by_sheet[sheets.find(firsts[c] ^ 1)] -= pushes[c];
  }
  Points sums;
  for (const int first : firsts) sums.push_back(by_sheet[sheets.find(first)]);
  return sums;
}

}  // namespace

bool shrink_contours(const Surfaces& surfaces, BroadPhase& broad_phase, Points& x) {
  const FacesOfEdges faces(surfaces.cloth_triangles);
  const std::vector<Edge> edges = unique_edges(surfaces.cloth_triangles);
  const Adjacency adjacency(surfaces.cloth_vertices, edges);
  for (int round = 0; round < kMostRounds; ++round) {
    const std::vector<EdgeFace> crossings = find_crossings(broad_phase, x, true);
    if (crossings.empty()) return true;
    if (std::ssize(crossings) >= std::min(kMostCrossingsPerVertex * surfaces.cloth_vertices, Crossings::kMostCounted))
      break;
    Points pushes = ways_back(crossings, edges, x);
    for (size_t c = 0; c < crossings.size(); ++c)
      pushes[c] = kWayBackWeight * pushes[c] + shortening(crossings[c], faces, x);
    const Points sums = contour_sums(crossings, pushes, faces, surfaces.cloth_triangles);

    std::map<int, Vec3> moves;
    for (size_t c = 0; c < crossings.size(); ++c) {
      const Vec3 push = pushes[c] + sums[c].normalized();
      for (const int v : crossings[c].edge) moves.try_emplace(v, Vec3::Zero()).first->second += push / 2;
      for (const int v : crossings[c].face) moves.try_emplace(v, Vec3::Zero()).first->second -= push / 3;
    }
    const double haste = std::min(1.0, static_cast<double>(round) / kRoundsToFullStep);
    const double step = std::lerp(kFirstStepPerEdge, kLastStepPerEdge, haste) * surfaces.mean_edge;
    const Points before = x;
    for (const auto& [v, move] : moves) {
      // Ironing keeps the pushes from raising spikes, which would cross in their turn.
      const Vec3 pushed = move * (step / std::max(1.0, move.norm()));
      x[v] += pushed + haste * kIroningShare * (adjacency.centre(v, before) - before[v]);
      for (const int other : adjacency.of(v)) x[other] += pushed / 6;
    }
  }
  return false;
}

}  // namespace muslin
