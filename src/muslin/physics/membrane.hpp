#pragma once

#include "muslin/mesh/authored.hpp"
#include "muslin/physics/material.hpp"

namespace muslin {

constexpr double kStiffening = 100;

// Baraff-Witkin stretch and shear of one triangle, from its deformed warp f_u and weft f_v:
//   A k sum over u, v of ((|f| - 1)^2 + 100 max(|f| - 1, 0)^3)  +  A k_shear (f_u . f_v)^2
//
// Every energy has this shape: `vertices`, `value`, and `derivatives` with a gradient per vertex and a positive
// semi-definite Hessian block per pair of them.
struct Membrane {
  // Warp follows the UVs' u where they are usable, and otherwise x, or y in a face that stands across x.
  Membrane(const Mesh& rest, const Triangle& triangle, const Material& material, const CornerUvs* seamed = nullptr);

  struct Derivatives {
    Vec3 gradient(int i) const { return along[i].x() * by_warp + along[i].y() * by_weft; }
    Mat3 hessian(int i, int j) const {
      const Vec2 &a = along[i], &b = along[j];
      return a.x() * b.x() * warp_warp + a.x() * b.y() * warp_weft + a.y() * b.x() * warp_weft.transpose() +
             a.y() * b.y() * weft_weft;
    }

    std::array<Vec2, 3> along;
    Vec3 by_warp, by_weft;
    Mat3 warp_warp, warp_weft, weft_weft;
  };

  double value(std::span<const Vec3> x) const;

  // The Hessian leaves out the softening due to compression, and is exact without it.
  Derivatives derivatives(std::span<const Vec3> x) const;

  Triangle vertices;
  std::array<Vec2, 3> along;  // (f_u, f_v) = sum of x[i] * along[i]
  double area;                // m^2
  double stretch, shear;      // J: stiffness times area
};

}  // namespace muslin
