#pragma once

#include "muslin/mesh/mesh.hpp"

// Solids to build props from. All face outward, and all are closed unless their arguments leave them open.
namespace muslin {

// Turns an outline of (radius, y) points about the y axis. The outline runs anticlockwise, so from the bottom outward
// and up. A point of radius 0 becomes one vertex, and an outline that ends on its first point closes into a ring.
Mesh lathe(const std::vector<Vec2>& outline, int sides);

// The same outline, with points added until no step is longer than this.
std::vector<Vec2> refine(const std::vector<Vec2>& outline, double longest_step);

// Part of an ellipse, from one angle to another, both ends included.
std::vector<Vec2> arc(const Vec2& centre, const Vec2& radii, double from, double to, int steps);

// Centred on the origin, with this many quads along each edge.
Mesh box(const Vec3& size, int cells);

// A box's quads pushed out to an ellipsoid. An exponent above 2 squares it off, and one below 2 gives it points.
Mesh ellipsoid(const Vec3& radii, int cells, double exponent = 2);

// A cylinder or a frustum, with flat ends.
Mesh rod(const Vec3& from, const Vec3& to, double from_radius, double to_radius, int sides, int lengths = 1);

Mesh capsule(const Vec3& from, const Vec3& to, double from_radius, double to_radius, int sides);

// About the y axis.
Mesh torus(double radius, double tube_radius, int sides, int tube_sides);

// A tube with flat ends along a path in the xy plane. Its section has these radii in that plane and along z; four
// sides make it a rectangular band.
Mesh tube(const std::vector<Vec2>& path, const Vec2& radii, int sides);

// In a mesh whose triangles come in pairs, abc and acd, gives every quad its shorter diagonal, or else its other one.
void recut_quads(Mesh& mesh, bool shorter);

Mesh moved(Mesh mesh, const Vec3& by);
Mesh stood_on_origin(const Mesh& mesh);
Mesh turned(Mesh mesh, double angle, const Vec3& axis);
Mesh stretched(Mesh mesh, const Vec3& factors);

}  // namespace muslin
