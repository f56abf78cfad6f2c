#include "muslin/scenarios/shapes.hpp"

#include <cmath>
#include <map>
#include <numbers>

namespace muslin {
namespace {

using std::numbers::pi;

// Half a step round, so that four sides make a square along the axes.
Vec2 on_circle(int side, int sides) {
  const double angle = 2 * pi * (side + 0.5) / sides;
  return {std::cos(angle), std::sin(angle)};
}

// A loop of vertices, or a single one where the surface closes.
struct Ring {
  int first = 0;
  int size = 0;
  int operator[](int side) const { return first + side % size; }
};

Ring add_ring(Mesh& mesh, const Vec3& centre, const Vec3& u, const Vec3& v, int sides) {
  const Ring ring{static_cast<int>(mesh.vertices.size()), u.isZero() ? 1 : sides};
  for (int side = 0; side < ring.size; ++side) {
    const Vec2 around = on_circle(side, sides);
    mesh.vertices.emplace_back(centre + around.x() * u + around.y() * v);
  }
  return ring;
}

// The band faces outward if it advances along the rings' v x u.
void bridge(Mesh& mesh, const Ring& from, const Ring& to) {
  for (int side = 0; side < std::max(from.size, to.size); ++side) {
    if (to.size > 1) mesh.triangles.push_back({from[side], to[side], to[side + 1]});
    if (from.size > 1) mesh.triangles.push_back({from[side], to[side + 1], from[side + 1]});
  }
}

// Takes the origin to `from`, and the y axis toward `to`.
Mesh aimed(Mesh mesh, const Vec3& from, const Vec3& to) {
  const Vec3 y = (to - from).normalized();
  const Vec3 x = y.unitOrthogonal();
  Mat3 axes;
  axes << x, y, x.cross(y);
  transform(mesh, Eigen::Translation3d(from) * Eigen::Affine3d(axes));
  return mesh;
}

}  // namespace

Mesh lathe(const std::vector<Vec2>& outline, int sides) {
  Mesh mesh;
  std::vector<Ring> rings;
  for (const Vec2& point : outline) {
    const bool closes = rings.size() > 1 && &point == &outline.back() && point.isApprox(outline[0]);
    rings.push_back(closes ? rings[0] : add_ring(mesh, {0, point.y(), 0}, {point.x(), 0, 0}, {0, 0, point.x()}, sides));
    if (rings.size() > 1) bridge(mesh, rings[rings.size() - 2], rings.back());
  }
  return mesh;
}

std::vector<Vec2> refine(const std::vector<Vec2>& outline, double longest_step) {
  std::vector<Vec2> refined{outline[0]};
  for (size_t i = 1; i < outline.size(); ++i) {
    const Vec2 along = outline[i] - outline[i - 1];
    const auto steps = static_cast<int>(std::ceil(along.norm() / longest_step));
    for (int left = steps - 1; left >= 0; --left) refined.emplace_back(outline[i] - along * left / steps);
  }
  return refined;
}

std::vector<Vec2> arc(const Vec2& centre, const Vec2& radii, double from, double to, int steps) {
  std::vector<Vec2> points;
  for (int step = 0; step <= steps; ++step) {
    const double angle = std::lerp(from, to, static_cast<double>(step) / steps);
    points.emplace_back(centre + radii.cwiseProduct(Vec2(std::cos(angle), std::sin(angle))));
  }
  return points;
}

Mesh box(const Vec3& size, int cells) {
  Mesh mesh;
  std::map<std::array<int, 3>, int> index_of;  // by lattice point, so that the sides share their edges
  const auto vertex = [&](int axis, int level, int u, int v) {
    std::array<int, 3> at{};
    at[axis] = level;
    at[(axis + 1) % 3] = level == 0 ? v : u;
    at[(axis + 2) % 3] = level == 0 ? u : v;
    const auto [found, is_new] = index_of.try_emplace(at, mesh.vertices.size());
    if (is_new) mesh.vertices.emplace_back(size.array() * (Eigen::Array3d(at[0], at[1], at[2]) / cells - 0.5));
    return found->second;
  };
  for (int side = 0; side < 6; ++side) {
    const auto on_side = [&](int u, int v) { return vertex(side / 2, side % 2 * cells, u, v); };
    for (int u = 0; u < cells; ++u) {
      for (int v = 0; v < cells; ++v) {
        mesh.triangles.push_back({on_side(u, v), on_side(u + 1, v), on_side(u + 1, v + 1)});
        mesh.triangles.push_back({on_side(u, v), on_side(u + 1, v + 1), on_side(u, v + 1)});
      }
    }
  }
  return mesh;
}

Mesh ellipsoid(const Vec3& radii, int cells, double exponent) {
  Mesh mesh = box(Vec3::Constant(pi / 2), cells);
  for (Vec3& vertex : mesh.vertices) {
    const Eigen::Array3d direction = vertex.array().tan();  // equal angles give quads of nearly equal size
    vertex = radii.array() * direction / std::pow(direction.abs().pow(exponent).sum(), 1 / exponent);
  }
  return mesh;
}

Mesh rod(const Vec3& from, const Vec3& to, double from_radius, double to_radius, int sides, int lengths) {
  const double length = (to - from).norm();
  std::vector<Vec2> outline{{0, 0}};
  for (int i = 0; i <= lengths; ++i) {
    const double along = static_cast<double>(i) / lengths;
    outline.emplace_back(std::lerp(from_radius, to_radius, along), along * length);
  }
  outline.emplace_back(0, length);
  return aimed(lathe(outline, sides), from, to);
}

Mesh capsule(const Vec3& from, const Vec3& to, double from_radius, double to_radius, int sides) {
  const double length = (to - from).norm();
  const int steps = std::max(sides / 4, 2);
  std::vector<Vec2> outline = arc({0, 0}, Vec2::Constant(from_radius), -pi / 2, 0, steps);
  for (const Vec2& point : arc({0, length}, Vec2::Constant(to_radius), 0, pi / 2, steps)) outline.push_back(point);
  return aimed(lathe(refine(outline, length / 3 + std::max(from_radius, to_radius)), sides), from, to);
}

Mesh torus(double radius, double tube_radius, int sides, int tube_sides) {
  return lathe(arc({radius, 0}, Vec2::Constant(tube_radius), 0, 2 * pi, tube_sides), sides);
}

Mesh tube(const std::vector<Vec2>& path, const Vec2& radii, int sides) {
  Mesh mesh;
  const auto centre = [&](size_t i) { return Vec3(path[i].x(), path[i].y(), 0); };
  const auto end_cap = [&](size_t i) { return add_ring(mesh, centre(i), Vec3::Zero(), Vec3::Zero(), sides); };
  Ring previous = end_cap(0);
  for (size_t i = 0; i < path.size(); ++i) {
    const Vec3 along = (centre(std::min(i + 1, path.size() - 1)) - centre(i == 0 ? 0 : i - 1)).normalized();
    const Ring ring = add_ring(mesh, centre(i), radii.x() * along.cross(Vec3::UnitZ()), {0, 0, radii.y()}, sides);
    bridge(mesh, previous, ring);
    previous = ring;
  }
  bridge(mesh, previous, end_cap(path.size() - 1));
  return mesh;
}

void recut_quads(Mesh& mesh, bool shorter) {
  const auto length = [&](int from, int to) { return (mesh.vertices[to] - mesh.vertices[from]).norm(); };
  for (size_t t = 0; t < mesh.triangles.size(); t += 2) {
    const auto [a, b, c] = mesh.triangles[t];
    const int d = mesh.triangles[t + 1][2];
    if (shorter && length(a, c) <= length(b, d)) continue;
    mesh.triangles[t] = {a, b, d};
    mesh.triangles[t + 1] = {b, c, d};
  }
}

Mesh moved(Mesh mesh, const Vec3& by) {
  transform(mesh, Eigen::Affine3d(Eigen::Translation3d(by)));
  return mesh;
}

Mesh stood_on_origin(const Mesh& mesh) {
  const Eigen::AlignedBox3d extent = bounds(mesh.vertices);
  return moved(mesh, -Vec3(extent.center().x(), extent.min().y(), extent.center().z()));
}

Mesh turned(Mesh mesh, double angle, const Vec3& axis) {
  transform(mesh, Eigen::Affine3d(Eigen::AngleAxisd(angle, axis.normalized())));
  return mesh;
}

Mesh stretched(Mesh mesh, const Vec3& factors) {
  transform(mesh, Eigen::Affine3d(factors.asDiagonal()));
  return mesh;
}

}  // namespace muslin
