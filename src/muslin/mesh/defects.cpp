#include "muslin/mesh/defects.hpp"

#include <algorithm>

namespace muslin {
namespace {

// Calls visit(count) for each distinct item.
template <class Item, class Visit>
void count_copies(std::vector<Item> items, const Visit& visit) {
  std::sort(items.begin(), items.end());
  for (auto first = items.begin(); first != items.end();) {
    const auto next = std::find_if(first, items.end(), [&](const Item& item) { return item != *first; });
    visit(static_cast<int>(next - first));
    first = next;
  }
}

}  // namespace

bool is_degenerate(std::span<const Vec3> points, const Triangle& t) {
  // Of its height over its length. A thinner face is so much stiffer than its neighbours that Newton fails on it.
  constexpr double kLeastAspect = 1.5e-4;
  double longest_squared = 0;
  for (int i = 0; i < 3; ++i)
    longest_squared = std::max(longest_squared, (points[t[i]] - points[t[(i + 1) % 3]]).squaredNorm());
  return !(area_normal(points, t).norm() > kLeastAspect * longest_squared);
}

Defects find_defects(const Mesh& mesh) {
  Defects defects;
  Triangles faces = mesh.triangles;
  std::vector<std::array<int, 2>> sides;
  std::vector<bool> used(mesh.vertices.size(), false);
  for (Triangle& face : faces) {
    defects.degenerate_faces += is_degenerate(mesh.vertices, face) ? 1 : 0;
    std::sort(face.begin(), face.end());
    sides.insert(sides.end(), {{face[0], face[1]}, {face[0], face[2]}, {face[1], face[2]}});
    for (const int corner : face) used[corner] = true;
  }
  std::vector<std::array<double, 3>> places;
  for (const Vec3& p : mesh.vertices) places.push_back({p.x(), p.y(), p.z()});

  count_copies(std::move(sides), [&](int count) {
    defects.border_edges += count == 1 ? 1 : 0;
    defects.branching_edges += count > 2 ? 1 : 0;
  });
  count_copies(std::move(faces), [&](int count) { defects.repeated_faces += count - 1; });
  count_copies(std::move(places), [&](int count) { defects.repeated_vertices += count - 1; });
  defects.loose_vertices = static_cast<int>(std::count(used.begin(), used.end(), false));
  return defects;
}

}  // namespace muslin
