#include "muslin/training/loss_terms.hpp"

#include "muslin/collision/contact.hpp"
#include "muslin/collision/nearest_face.hpp"
#include "muslin/mesh/parallel.hpp"

namespace muslin {
namespace {

constexpr size_t kMostPairsPerVertex = 200;
constexpr double kShortestLook = 1e-3;  // of the step

// An untrained network sweeps everything through everything. Only the early impacts, which weigh most, are then sought.
std::vector<Pair> earliest_pairs(BroadPhase& broad_phase, std::span<const Vec3> start, std::span<const Vec3> end) {
  Points reached(end.begin(), end.end());
  for (double share = 1; share > kShortestLook; share /= 2) {
    if (auto pairs = broad_phase.pairs_up_to(kMostPairsPerVertex * start.size(), start, reached, 0))
      return *std::move(pairs);
    for (size_t v = 0; v < reached.size(); ++v) reached[v] = (start[v] + reached[v]) / 2;
  }
  return {};
}

}  // namespace

std::vector<Eigen::Vector4d> contact_planes(std::span<const Vec3> cloth, std::span<const Vec3> collider,
                                            const Triangles& collider_triangles) {
  std::vector<Eigen::Vector4d> planes;
  for (const NearestFace& nearest : nearest_faces(cloth, collider, collider_triangles)) {
    Eigen::Vector4d& plane = planes.emplace_back(0, 0, 0, -std::numeric_limits<double>::infinity());
    if (nearest.face < 0) continue;
    const Triangle& face = collider_triangles[nearest.face];
    const Vec3 normal = area_normal(collider, face).normalized();
    plane = {normal.x(), normal.y(), normal.z(), normal.dot(collider[face[0]])};
  }
  return planes;
}

std::vector<double> ccd_weights(const Surfaces& surfaces, BroadPhase& broad_phase, std::span<const Vec3> start,
                                std::span<const Vec3> end, const CcdSettings& settings) {
  const std::vector<Pair> pairs = earliest_pairs(broad_phase, start, end);
  const auto hits = parallel_collect<Hit>(pairs.size(), 512, [&](size_t i, std::vector<Hit>& list) {
    const bool is_self = surfaces.is_cloth(pairs[i].vertices[0]) && surfaces.is_cloth(pairs[i].vertices[3]);
    if (!(is_self ? settings.self : settings.collider)) return;
    if (const auto impact = first_impact(pairs[i], start, end, {})) list.push_back({pairs[i], *impact});
  });
  std::vector<double> weights(start.size(), 0);
  for (const auto& [pair, impact] : hits) {
    const double overshoot = 1 - std::max(0.0, impact.time - settings.epsilon);
    for (const int v : pair.vertices) weights[v] += overshoot * overshoot / (4 * static_cast<double>(hits.size()));
  }
  return weights;
}

}  // namespace muslin
