#pragma once

#include "muslin/mesh/topology.hpp"
#include "muslin/physics/material.hpp"

namespace muslin {

// The discrete-shell hinge: (B / 2) |e|^2 / (A1 + A2) (theta - theta_rest)^2, which tends to a plate of rigidity B.
struct Bending {
  Bending(std::span<const Vec3> rest, const Hinge& hinge, const Material& material);

  struct Derivatives {
    Vec3 gradient(int i) const { return torque * turn[i]; }
    Mat3 hessian(int i, int j) const { return stiffness * turn[i] * turn[j].transpose(); }

    std::array<Vec3, 4> turn;  // the angle's gradient
    double torque, stiffness;
  };

  double value(std::span<const Vec3> x) const;

  // The Hessian is Gauss-Newton's, exact at the rest angle.
  Derivatives derivatives(std::span<const Vec3> x) const;

  Hinge vertices;
  double stiffness;  // J/rad^2
  Vec2 rest_angle;   // its cosine and sine
};

}  // namespace muslin
