#include "muslin/physics/membrane.hpp"

#include <algorithm>

namespace muslin {
namespace {

Vec3 warp_direction(const Mesh& rest, const Triangle& t, const Vec3& normal, const CornerUvs* seamed) {
  if (seamed != nullptr || !rest.uv.empty()) {
    const CornerUvs uv = seamed != nullptr ? *seamed : CornerUvs{rest.uv[t[0]], rest.uv[t[1]], rest.uv[t[2]]};
    const Vec2 a = uv[1] - uv[0], b = uv[2] - uv[0];
    if (std::abs(a.x() * b.y() - a.y() * b.x()) > 1e-6 * a.norm() * b.norm()) {
      const Points& x = rest.vertices;
      return ((x[t[1]] - x[t[0]]) * b.y() - (x[t[2]] - x[t[0]]) * a.y()).normalized();
    }
  }
  const Vec3 axis = std::abs(normal.x()) < 0.9 ? Vec3::UnitX() : Vec3::UnitY();
  return (axis - normal * normal.dot(axis)).normalized();
}

Vec3 thread(const Membrane& face, int axis, std::span<const Vec3> x) {
  const auto& [a, b, c] = face.vertices;
  return (x[b] - x[a]) * face.along[1][axis] + (x[c] - x[a]) * face.along[2][axis];
}

// The nearest positive semi-definite matrix to a symmetric one.
Eigen::Matrix2d without_compression(const Eigen::Matrix2d& stress) {
  const double mean = stress.trace() / 2;
  const double radius = Vec2(stress(0, 0) - mean, stress(0, 1)).norm();
  if (mean >= radius) return stress;
  if (mean <= -radius) return Eigen::Matrix2d::Zero();
  return (mean + radius) / (2 * radius) * (stress - (mean - radius) * Eigen::Matrix2d::Identity());
}

}  // namespace

Membrane::Membrane(const Mesh& rest, const Triangle& triangle, const Material& material, const CornerUvs* seamed)
    : vertices(triangle) {
  const Vec3 doubled = area_normal(rest.vertices, triangle);
  area = doubled.norm() / 2;
  stretch = area * material.stretch_stiffness();
  shear = area * material.shear_stiffness();

  const Vec3 normal = doubled.normalized();
  const Vec3 warp = warp_direction(rest, triangle, normal, seamed);
  const Vec3 weft = normal.cross(warp);
  for (int i = 0; i < 3; ++i) {
    const Vec3 opposite = rest.vertices[triangle[(i + 2) % 3]] - rest.vertices[triangle[(i + 1) % 3]];
    const Vec3 slope = normal.cross(opposite) / (2 * area);
    along[i] = {slope.dot(warp), slope.dot(weft)};
  }
}

double Membrane::value(std::span<const Vec3> x) const {
  const Vec3 warp = thread(*this, 0, x);
  const Vec3 weft = thread(*this, 1, x);
  const Eigen::Array2d strain = Eigen::Array2d(warp.squaredNorm(), weft.squaredNorm()).sqrt() - 1;
  const double skew = warp.dot(weft);
  return stretch * (strain.square() + kStiffening * strain.max(0).cube()).sum() + shear * skew * skew;
}

Membrane::Derivatives Membrane::derivatives(std::span<const Vec3> x) const {
  const Vec3 warp = thread(*this, 0, x);
  const Vec3 weft = thread(*this, 1, x);
  const Eigen::Array2d length = Eigen::Array2d(warp.squaredNorm(), weft.squaredNorm()).sqrt().max(1e-9);
  const Eigen::Array2d excess = (length - 1).max(0);
  const Eigen::Array2d tension = stretch * (2 * (length - 1) + 3 * kStiffening * excess.square()) / length;
  const Eigen::Array2d axial = (stretch * (2 + 6 * kStiffening * excess) - tension) / length.square();
  const double skew = 2 * shear * warp.dot(weft);

  // The Hessian is stress (x) identity, plus outer products that are never negative.
  const Eigen::Matrix2d stress = without_compression(Eigen::Matrix2d{{tension[0], skew}, {skew, tension[1]}});
  const Mat3 warp_outer = warp * warp.transpose();
  const Mat3 weft_outer = weft * weft.transpose();
  return {along,
          tension[0] * warp + skew * weft,
          tension[1] * weft + skew * warp,
          axial[0] * warp_outer + 2 * shear * weft_outer + stress(0, 0) * Mat3::Identity(),
          2 * shear * weft * warp.transpose() + stress(0, 1) * Mat3::Identity(),
          axial[1] * weft_outer + 2 * shear * warp_outer + stress(1, 1) * Mat3::Identity()};
}

}  // namespace muslin
