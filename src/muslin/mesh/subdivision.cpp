#include "muslin/mesh/subdivision.hpp"

#include <queue>

namespace muslin {
namespace {

// Returns the ends of the edge that each new vertex halves. The longest edge of all is the longest of its faces, so no
// face grows thinner than half of what it was.
std::vector<Edge> halve_longest_edges(Mesh& mesh, int vertices) {
  std::map<Edge, std::vector<int>> faces_on;
  std::priority_queue<std::pair<float, Edge>> by_length;
  const auto edge_of = [](int a, int b) { return Edge{std::min(a, b), std::max(a, b)}; };
  const auto attach = [&](int face, int a, int b) {
    std::vector<int>& faces = faces_on[edge_of(a, b)];
    if (faces.empty()) by_length.emplace((mesh.vertices[a] - mesh.vertices[b]).norm(), edge_of(a, b));
    faces.push_back(face);
  };
  for (int face = 0; face < std::ssize(mesh.triangles); ++face) {
    for (int i = 0; i < 3; ++i) attach(face, mesh.triangles[face][i], mesh.triangles[face][(i + 1) % 3]);
  }

  std::vector<Edge> halved;
  while (std::ssize(mesh.vertices) < vertices && !by_length.empty()) {
    const auto [a, b] = halved.emplace_back(by_length.top().second);
    by_length.pop();
    const auto middle = static_cast<int>(mesh.vertices.size());
    mesh.vertices.push_back(Vec3((mesh.vertices[a] + mesh.vertices[b]) / 2));
    if (!mesh.uv.empty()) mesh.uv.push_back(Vec2((mesh.uv[a] + mesh.uv[b]) / 2));
    const auto split = faces_on.extract({a, b});
    for (const int face : split.mapped()) {
      const auto twin = static_cast<int>(mesh.triangles.size());
      Triangle corners = mesh.triangles[face];
      const int far = corners[0] + corners[1] + corners[2] - a - b;
      std::ranges::replace(mesh.triangles[face], b, middle);
      std::ranges::replace(corners, a, middle);
      mesh.triangles.push_back(corners);
      std::ranges::replace(faces_on[edge_of(b, far)], face, twin);
      for (const int end : {a, far}) attach(face, middle, end);
      for (const int end : {b, far}) attach(twin, middle, end);
    }
  }
  return halved;
}

}  // namespace

Trajectory subdivided(Trajectory run, int vertices) {
  if (std::ssize(run.rest.vertices) >= vertices) return run;
  const std::vector<Edge> halved = halve_longest_edges(run.rest, vertices);
  run.authored.reset();
  const auto extend = [&](Frame& frame, size_t) {
    frame.reserve(run.rest.vertices.size());
    for (const auto& [a, b] : halved) frame.push_back((frame[a] + frame[b]) / 2);
  };
  run.cloth.change_each(extend);
  if (!run.first_displacement.empty()) extend(run.first_displacement, 0);
  for (size_t i = 0; i < halved.size() && !run.pieces.empty(); ++i) run.pieces.push_back(run.pieces[halved[i][0]]);
  return run;
}

}  // namespace muslin
