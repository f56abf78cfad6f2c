#include "muslin/mesh/repair.hpp"

#include <numeric>
#include <set>

#include "muslin/mesh/defects.hpp"
#include "muslin/mesh/disjoint_sets.hpp"
#include "muslin/mesh/shells.hpp"
#include "muslin/mesh/topology.hpp"

namespace muslin {
namespace {

constexpr double kWeldShare = 1e-6;    // of the diagonal: about what six decimals keep
constexpr double kNeedleShare = 0.02;  // of a face's longest side: a shorter one is collapsed, if the face has no area
constexpr int kMendingPasses = 8;

Triangle sorted(Triangle face) {
  std::ranges::sort(face);
  return face;
}

// The same for every turn of the corners, and not for the other winding.
Triangle turned_to_lowest(Triangle face) {
  std::ranges::rotate(face, std::ranges::min_element(face));
  return face;
}

std::vector<uint8_t> used_by(const Triangles& faces, size_t vertices) {
  std::vector<uint8_t> used(vertices, 0);
  for (const auto& [a, b, c] : faces) used[a] = used[b] = used[c] = 1;
  return used;
}

// For each point, the first that lies within kWeldShare of it.
std::vector<int> first_of_coincident(std::span<const Vec3> points) {
  const double tolerance = kWeldShare * bounds(points).diagonal().norm();
  // No mesh is likely to be flat across this direction, so a sweep along it meets few points at once.
  const Vec3 direction = Vec3(1, std::sqrt(2), std::sqrt(5)).normalized();
  std::vector<std::tuple<double, double, double, int>> order;
  for (int v = 0; v < std::ssize(points); ++v)
    order.emplace_back(points[v].dot(direction), points[v].x(), points[v].y(), v);
  std::ranges::sort(order);
  DisjointSets same(points.size());
  for (size_t i = 1; i < order.size(); ++i) {
    const int v = std::get<3>(order[i]);
    for (size_t j = i; j-- > 0 && std::get<0>(order[i]) - std::get<0>(order[j]) <= tolerance;) {
      const double distance = (points[v] - points[std::get<3>(order[j])]).norm();
      if (distance <= tolerance) same.join(v, std::get<3>(order[j]));
      if (distance == 0) break;
    }
  }
  std::vector<int> firsts(points.size());
  for (int v = 0; v < std::ssize(points); ++v) firsts[v] = same.find(v);
  return firsts;
}

// A seam that is open in the rest shape or at the start is no seam.
void weld(const Trajectory& scene, DisjointSets& same) {
  const std::vector<int> at_rest = first_of_coincident(scene.rest.vertices);
  const std::vector<int> at_start = first_of_coincident(to_points(scene.cloth.front()));
  const std::vector<uint8_t> used = used_by(scene.rest.triangles, at_rest.size());
  std::map<std::array<int, 3>, int> firsts;
  for (int v = 0; v < std::ssize(used); ++v) {
    const int piece = scene.pieces.empty() ? 0 : scene.pieces[v];
    if (used[v] != 0) same.join(v, firsts.try_emplace({at_rest[v], at_start[v], piece}, v).first->second);
  }
}

void drop_repeats(Triangles& faces, DisjointSets& same) {
  std::set<Triangle> seen;
  for (Triangle& face : faces) face = {same.find(face[0]), same.find(face[1]), same.find(face[2])};
  std::erase_if(faces, [&](const Triangle& t) {
    return t[0] == t[1] || t[1] == t[2] || t[0] == t[2] || !seen.insert(sorted(t)).second;
  });
}

// A needle loses its short side. A cap, whose corner lies on its long side, splits the face beyond that side instead,
// so that the cloth stays joined there. Returns whether it found either.
bool mend(Triangles& faces, std::span<const Vec3> x, DisjointSets& same) {
  const FacesOfEdges neighbours(faces);
  std::vector<uint8_t> changed(faces.size(), 0);
  for (int face = 0; face < std::ssize(faces); ++face) {
    if (changed[face] != 0 || !is_degenerate(x, faces[face])) continue;
    changed[face] = 1;
    Triangle t = faces[face];
    const auto opposite = [&](int v) { return (x[t[(v + 1) % 3]] - x[t[(v + 2) % 3]]).norm(); };
    const auto [least, most] = std::ranges::minmax({0, 1, 2}, {}, opposite);
    if (opposite(least) < kNeedleShare * opposite(most)) {
      same.join(t[(least + 1) % 3], t[(least + 2) % 3]);
      continue;
    }
    const int middle = t[most], a = t[(most + 1) % 3], b = t[(most + 2) % 3];
    for (const auto& side : neighbours.of({std::min(a, b), std::max(a, b)})) {
      if (changed[side.face] != 0) continue;
      changed[side.face] = 1;
      faces[face] = faces[side.face];
      std::ranges::replace(faces[face], a, middle);
      std::ranges::replace(faces[side.face], b, middle);
      break;
    }
  }
  return std::ranges::count(changed, 1) > 0;
}

void wind_alike(Triangles& faces) {
  std::set<Triangle> wound;
  for (const Triangles& shell : shells(faces)) {
    for (const Triangle& face : shell) wound.insert(turned_to_lowest(face));
  }
  for (Triangle& face : faces) {
    if (!wound.contains(turned_to_lowest(face))) std::swap(face[1], face[2]);
  }
}

template <class Item>
void keep(std::vector<Item>& items, std::span<const int> places) {
  if (items.empty()) return;
  for (size_t i = 0; i < places.size(); ++i) items[i] = items[places[i]];
  items.resize(places.size());
}

// Returns the places of those that are left.
std::vector<int> renumber(std::vector<int>& vertices, std::span<const int> sources) {
  std::set<int> seen;
  std::vector<int> places;
  for (int i = 0; i < std::ssize(vertices); ++i) {
    if (seen.insert(vertices[i] = sources[vertices[i]]).second) places.push_back(i);
  }
  keep(vertices, places);
  return places;
}

UvMap uv_of(const Mesh& mesh) { return mesh.uv.empty() ? UvMap() : UvMap{mesh.uv, mesh.triangles}; }

}  // namespace

std::vector<int> repair_cloth(Trajectory& scene, UvMap uv) {
  Mesh& mesh = scene.rest;
  DisjointSets same(mesh.vertices.size());
  weld(scene, same);
  Triangles faces = mesh.triangles;
  drop_repeats(faces, same);
  for (int pass = 0; pass < kMendingPasses && mend(faces, mesh.vertices, same); ++pass) drop_repeats(faces, same);
  std::erase_if(faces, [&](const Triangle& face) { return is_degenerate(mesh.vertices, face); });
  wind_alike(faces);

  std::vector<int> kept, sources(mesh.vertices.size());
  for (int v = 0; v < std::ssize(sources); ++v) {
    if (same.find(v) == v) kept.push_back(v);
    sources[v] = same.find(v) == v ? static_cast<int>(kept.size()) - 1 : sources[same.find(v)];
  }
  renumber(scene.attached, sources);
  std::vector<int> pins = renumber(scene.pins, sources);
  // With no face left, the engines' own refusal names the first.
  if (faces.empty() || (faces == mesh.triangles && uv.triangles.empty())) return pins;

  Authored& authored =
      scene.authored.emplace(Authored{sources, mesh.triangles, uv.triangles.empty() ? uv_of(mesh) : std::move(uv)});
  for (Triangle& face : faces) face = {sources[face[0]], sources[face[1]], sources[face[2]]};
  mesh.triangles = std::move(faces);
  keep(mesh.vertices, kept);
  keep(mesh.uv, kept);
  keep(scene.pieces, kept);
  keep(scene.first_displacement, kept);
  scene.cloth.change_each([&](Frame& frame, size_t) { keep(frame, kept); });
  scene.pin_target.change_each([&](Frame& frame, size_t) { keep(frame, pins); });

  // A face with a corner that nothing moves would be drawn out into a spike.
  const std::vector<uint8_t> used = used_by(mesh.triangles, kept.size());
  std::vector<int> whole;
  for (int face = 0; face < std::ssize(authored.triangles); ++face) {
    if (std::ranges::all_of(authored.triangles[face], [&](int v) { return used[sources[v]] != 0; }))
      whole.push_back(face);
  }
  keep(authored.triangles, whole);
  keep(authored.uv.triangles, whole);
  return pins;
}

void weld_collider(Trajectory& scene) {
  std::vector<int> kept, sources = first_at_same_place(to_points(scene.collider.front()));
  for (size_t frame = 1; frame < scene.collider.size(); ++frame) {
    const Frame pose = scene.collider[frame];
    for (int v = 0; v < std::ssize(sources); ++v) sources[v] = pose[v] == pose[sources[v]] ? sources[v] : v;
  }
  for (int v = 0; v < std::ssize(sources); ++v) {
    if (sources[v] == v) kept.push_back(v);
    sources[v] = sources[v] == v ? static_cast<int>(kept.size()) - 1 : sources[sources[v]];
  }
  for (Triangle& face : scene.collider_triangles) face = {sources[face[0]], sources[face[1]], sources[face[2]]};
  scene.collider.change_each([&](Frame& pose, size_t) { keep(pose, kept); });
}

Authored authored_cloth(const Trajectory& run) {
  if (run.authored) return *run.authored;
  Authored same{std::vector<int>(run.rest.vertices.size()), run.rest.triangles, uv_of(run.rest)};
  std::ranges::iota(same.sources, 0);
  return same;
}

std::vector<CornerUvs> corner_uvs(const Trajectory& run) {
  if (!run.authored || run.authored->uv.triangles.empty()) return {};
  const auto& [sources, triangles, uv] = *run.authored;
  std::map<Triangle, size_t> authored_face;
  for (size_t face = 0; face < triangles.size(); ++face)
    authored_face.try_emplace(
        sorted({sources[triangles[face][0]], sources[triangles[face][1]], sources[triangles[face][2]]}), face);
  std::vector<CornerUvs> all;
  for (const Triangle& face : run.rest.triangles) {
    CornerUvs& corners = all.emplace_back(CornerUvs{Vec2::Zero(), Vec2::Zero(), Vec2::Zero()});
    const auto found = authored_face.find(sorted(face));
    for (int i = 0; i < 3 && found != authored_face.end(); ++i) {
      const auto corner = std::ranges::find(face, sources[triangles[found->second][i]]) - face.begin();
      corners[corner] = uv.points[uv.triangles[found->second][i]];
    }
  }
  return all;
}

}  // namespace muslin
