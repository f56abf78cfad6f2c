#include "muslin/collision/crossings.hpp"

#include <algorithm>
#include <mutex>

#include "muslin/collision/distance.hpp"

namespace muslin {

// Every test that finds a crossing measures a distance between points of the two primitives, so that the noisy signs of
// a flat sheet cannot invent a crossing.
bool crosses(const EdgeFace& pair, std::span<const Vec3> x) {
  const Vec3& origin = x[pair.face[0]];
  const Vec3 p = x[pair.edge[0]] - origin;
  const Vec3 q = x[pair.edge[1]] - origin;
  const std::array<Vec3, 3> face{Vec3::Zero(), x[pair.face[1]] - origin, x[pair.face[2]] - origin};
  const double size =
      std::sqrt(std::max({p.squaredNorm(), q.squaredNorm(), face[1].squaredNorm(), face[2].squaredNorm()}));
  const double tolerance = 1e-13 * size;
  const auto on_face = [&](const Vec3& point) {
    return closest_points(PairKind::vertex_face, {point, face[0], face[1], face[2]}).distance() <= tolerance;
  };

  const Vec3 normal = face[1].cross(face[2]);
  const double p_height = normal.dot(p);
  const double q_height = normal.dot(q);
  // The normal is no longer than size^2, so this puts both ends beyond the tolerance and all rounding.
  const double clear = 2 * tolerance * size * size;
  if (std::min(p_height, q_height) > clear || std::max(p_height, q_height) < -clear) return false;
  if (p_height * q_height < 0 && on_face(p + (q - p) * (p_height / (p_height - q_height)))) return true;
  if (on_face(p) || on_face(q)) return true;
  for (int i = 0; i < 3; ++i) {
    if (closest_points(PairKind::edge_edge, {p, q, face[i], face[(i + 1) % 3]}).distance() <= tolerance) return true;
  }
  return false;
}

std::vector<EdgeFace> find_crossings(BroadPhase& broad_phase, std::span<const Vec3> x, bool own) {
  std::mutex listing;
  std::vector<EdgeFace> found;
  broad_phase.visit_edge_faces(x, own, [&](std::span<const EdgeFace> pairs) {
    for (const EdgeFace& pair : pairs) {
      if (!crosses(pair, x)) continue;
      const std::lock_guard lock(listing);
      if (found.size() == Crossings::kMostCounted) return false;
      found.push_back(pair);
    }
    return true;
  });
  std::ranges::sort(found, {}, [](const EdgeFace& pair) { return std::pair(pair.edge, pair.face); });
  return found;
}

Crossings count_crossings(BroadPhase& broad_phase, std::span<const Vec3> x) {
  const std::vector<EdgeFace> self = find_crossings(broad_phase, x, true);
  const std::vector<EdgeFace> collider = find_crossings(broad_phase, x, false);
  Crossings crossings{static_cast<int>(self.size()), static_cast<int>(collider.size())};
  if (crossings.total() > 0) {
    const EdgeFace& first = self.empty() ? collider[0] : self[0];
    crossings.example = x[std::min(first.edge[0], first.face[0])];
  }
  return crossings;
}

}  // namespace muslin
