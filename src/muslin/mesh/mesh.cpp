#include "muslin/mesh/mesh.hpp"

namespace muslin {

Eigen::AlignedBox3d bounds(std::span<const Vec3> points) {
  Eigen::AlignedBox3d box;
  for (const Vec3& point : points) box.extend(point);
  return box;
}

double farthest_apart(std::span<const Vec3> a, std::span<const Vec3> b) {
  double farthest = 0;
  for (size_t v = 0; v < a.size(); ++v) farthest = std::max(farthest, (a[v] - b[v]).squaredNorm());
  return std::sqrt(farthest);
}

Points vertex_normals(std::span<const Vec3> points, const Triangles& triangles) {
  Points normals(points.size(), Vec3::Zero());
  for (const Triangle& triangle : triangles) {
    const Vec3 normal = area_normal(points, triangle);
    for (const int corner : triangle) normals[corner] += normal;
  }
  for (Vec3& normal : normals) normal.normalize();
  return normals;
}

void transform(Mesh& mesh, const Eigen::Affine3d& by) {
  for (Vec3& vertex : mesh.vertices) vertex = by * vertex;
}

void append(Triangles& triangles, const Triangles& more, size_t first_vertex) {
  const auto offset = static_cast<int>(first_vertex);
  for (const auto& [a, b, c] : more) triangles.push_back({a + offset, b + offset, c + offset});
}

void append(Mesh& mesh, const Mesh& part) {
  append(mesh.triangles, part.triangles, mesh.vertices.size());
  mesh.vertices.append_range(part.vertices);
  mesh.uv.append_range(part.uv);
  if (mesh.uv.size() != mesh.vertices.size()) mesh.uv.clear();
}

Mesh mesh_of(std::span<const Vec3> points, Triangles triangles) {
  Mesh mesh{{}, std::move(triangles), {}};
  std::vector<int> numbers(points.size(), -1);
  for (Triangle& triangle : mesh.triangles) {
    for (int& corner : triangle) {
      if (numbers[corner] < 0) {
        numbers[corner] = static_cast<int>(mesh.vertices.size());
        mesh.vertices.push_back(points[corner]);
      }
      corner = numbers[corner];
    }
  }
  return mesh;
}

Mesh grid(int columns, int rows, double width, double depth) {
  Mesh sheet;
  for (int row = 0; row < rows; ++row) {
    for (int column = 0; column < columns; ++column) {
      const Vec2 uv(column / (columns - 1.0), row / (rows - 1.0));
      sheet.uv.push_back(uv);
      sheet.vertices.emplace_back((uv.x() - 0.5) * width, 0, (uv.y() - 0.5) * depth);
      if (row == 0 || column == 0) continue;
      const int corner = row * columns + column;
      const int opposite = corner - columns - 1;
      sheet.triangles.push_back({opposite, corner - 1, corner});
      sheet.triangles.push_back({opposite, corner, corner - columns});
    }
  }
  return sheet;
}

}  // namespace muslin
