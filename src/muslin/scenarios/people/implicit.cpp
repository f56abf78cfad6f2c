#include "muslin/scenarios/people/implicit.hpp"

#include <utility>

#include "muslin/mesh/shells.hpp"
#include "muslin/mesh/topology.hpp"
#include "muslin/scenarios/shapes.hpp"

namespace muslin {
namespace {

using Cell = Eigen::Array3i;

constexpr int kRoughRounds = 3, kEveningRounds = 12;  // of evening out, before and after the cut
constexpr size_t kFewestRemovedFaces = 12;

Cell unit(int axis) { return Eigen::Vector3i::Unit(axis % 3); }

// Surface nets: a vertex in each cell that the surface passes through, and a quad around each lattice edge it crosses.
Mesh net(const Field& field, const Eigen::AlignedBox3d& box, double cell) {
  const Cell counts = (box.sizes() / cell).array().ceil().cast<int>() + 2;
  const auto index = [&](const Cell& at) {
    return (static_cast<size_t>(at[2]) * counts[1] + at[1]) * counts[0] + at[0];
  };
  const auto place = [&](const Cell& at) -> Vec3 { return box.min() + cell * at.cast<double>().matrix(); };
  const auto each_point = [&](int margin, const auto& visit) {
    for (int z = margin; z < counts[2] - margin; ++z) {
      for (int y = margin; y < counts[1] - margin; ++y) {
        for (int x = margin; x < counts[0] - margin; ++x) visit(Cell(x, y, z));
      }
    }
  };
  std::vector<bool> inside;
  each_point(0, [&](const Cell& at) { inside.push_back(field(place(at)) < 0); });
  // A lattice square that is inside at two opposite corners alone would give an edge four faces, so it is filled.
  for (bool filled = true; std::exchange(filled, false);) {
    each_point(1, [&](const Cell& at) {
      for (int axis = 0; axis < 3; ++axis) {
        const std::array square{index(at), index(at + unit(axis)), index(at + unit(axis) + unit(axis + 1)),
                                index(at + unit(axis + 1))};
        const auto differs = [&](int corner) { return inside[square[corner]] != inside[square[corner + 1]]; };
        if (!differs(0) || !differs(1) || !differs(2)) continue;
        for (const size_t corner : square) inside[corner] = filled = true;
      }
    });
  }

  Mesh mesh;
  std::vector<int> vertex_of(inside.size(), -1);
  const auto vertex = [&](const Cell& at) {
    int& number = vertex_of[index(at)];
    if (number >= 0) return number;
    mesh.vertices.emplace_back(place(at) + Vec3::Constant(cell / 2));
    return number = static_cast<int>(mesh.vertices.size()) - 1;
  };
  each_point(1, [&](const Cell& at) {
    for (int axis = 0; axis < 3; ++axis) {
      const auto step = [&](int turn) { return unit(axis + turn); };
      if (inside[index(at)] == inside[index(at + step(0))]) continue;
      std::array quad{vertex(at), vertex(at - step(1)), vertex(at - step(1) - step(2)), vertex(at - step(2))};
      if (!inside[index(at)]) std::swap(quad[1], quad[3]);
      mesh.triangles.push_back({quad[0], quad[1], quad[2]});
      mesh.triangles.push_back({quad[0], quad[2], quad[3]});
    }
  });
  return mesh;
}

// One step of Newton's method toward the field's zero.
Vec3 projected(const Field& field, const Vec3& point, double cell) {
  const double value = field(point);
  const double nudge = 1e-3 * cell;
  Vec3 slope;
  for (int axis = 0; axis < 3; ++axis) slope[axis] = (field(point + nudge * Vec3::Unit(axis)) - value) / nudge;
  return point - slope.normalized() * std::clamp(value / std::max(slope.norm(), 0.5), -cell / 2, cell / 2);
}

std::vector<Edge> border_of(const Triangles& triangles) {
  const FacesOfEdges faces(triangles);
  std::vector<Edge> border;
  for (const auto& side : faces.all()) {
    if (faces.of(side.edge).size() == 1) border.push_back(side.edge);
  }
  return border;
}

// Spreads the vertices over the surface, and those of the border along the cut.
void even_out(Mesh& mesh, const Field& field, const Field& cut, double cell, int rounds) {
  const auto count = static_cast<int>(mesh.vertices.size());
  const Adjacency all(count, unique_edges(mesh.triangles));
  const Adjacency border(count, cut ? border_of(mesh.triangles) : std::vector<Edge>());
  for (int round = 0; round < rounds; ++round) {
    const Points before = mesh.vertices;
    for (int v = 0; v < count; ++v) {
      const bool on_border = !border.of(v).empty();
      const Vec3 point = (before[v] + (on_border ? border : all).centre(v, before)) / 2;
      mesh.vertices[v] = projected(field, on_border ? projected(cut, point, cell) : point, cell);
    }
  }
}

void trim(Mesh& mesh, const Field& cut) {
  const Points& x = mesh.vertices;
  Triangles kept, removed;
  for (const Triangle& t : mesh.triangles) (cut((x[t[0]] + x[t[1]] + x[t[2]]) / 3) > 0 ? removed : kept).push_back(t);
  // Where the cut only grazes the surface, it would leave a hole too small to keep its shape.
  for (const Triangles& patch : shells(removed)) {
    if (patch.size() < kFewestRemovedFaces) kept.append_range(patch);
  }
  mesh.triangles = std::move(kept);
  // A face with all its corners on the border would be flattened onto the cut.
  for (bool trimmed = true; trimmed;) {
    const Adjacency border(static_cast<int>(x.size()), border_of(mesh.triangles));
    trimmed = std::erase_if(mesh.triangles, [&](const Triangle& t) {
                return std::ranges::none_of(t, [&](int v) { return border.of(v).empty(); });
              }) > 0;
  }
}

}  // namespace

Mesh surface_of(const Field& field, const Eigen::AlignedBox3d& box, double cell, const Field& cut) {
  Mesh mesh = net(field, box, cell);
  even_out(mesh, field, {}, cell, kRoughRounds);
  recut_quads(mesh, true);
  if (cut) trim(mesh, cut);
  if (mesh.triangles.empty()) return {};
  mesh = mesh_of(mesh.vertices, std::ranges::max(shells(mesh.triangles), {}, &Triangles::size));
  even_out(mesh, field, cut, cell, kEveningRounds);
  return mesh;
}

}  // namespace muslin
