#pragma once

#include <Eigen/Core>
#include <Eigen/Geometry>
#include <array>
#include <span>
#include <vector>

namespace muslin {

using Vec2 = Eigen::Vector2d;
using Vec3 = Eigen::Vector3d;
using Mat3 = Eigen::Matrix3d;
using Points = std::vector<Vec3>;
using Edge = std::array<int, 2>;
using Triangle = std::array<int, 3>;
using Triangles = std::vector<Triangle>;

struct Mesh {
  Points vertices;
  Triangles triangles;
  std::vector<Vec2> uv;  // one per vertex, or empty
};

Eigen::AlignedBox3d bounds(std::span<const Vec3> points);

// The longest of the distances between points of the same index.
double farthest_apart(std::span<const Vec3> a, std::span<const Vec3> b);

// Normal to the triangle, and twice as long as its area.
inline Vec3 area_normal(std::span<const Vec3> points, const Triangle& t) {
  return (points[t[1]] - points[t[0]]).cross(points[t[2]] - points[t[0]]);
}

// Unit length, weighted by area; zero where the faces cancel or there are none.
Points vertex_normals(std::span<const Vec3> points, const Triangles& triangles);

void transform(Mesh& mesh, const Eigen::Affine3d& by);

// Adds faces whose vertices are numbered on from `first_vertex`.
void append(Triangles& triangles, const Triangles& more, size_t first_vertex);

// Adds the part's vertices and triangles. UVs are kept only while every part has them.
void append(Mesh& mesh, const Mesh& part);

// These faces, with only the vertices that they use.
Mesh mesh_of(std::span<const Vec3> points, Triangles triangles);

// A flat sheet at y = 0, centred on the origin and facing up, with UVs from 0 to 1 along x and z.
Mesh grid(int columns, int rows, double width, double depth);

}  // namespace muslin
