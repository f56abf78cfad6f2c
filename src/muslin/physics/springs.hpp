#pragma once

#include "muslin/physics/cloth.hpp"

namespace muslin {

// A position in one register: x, y, z and a zero.
using Point4 = Eigen::Vector4f;

inline Point4 to_point4(const Vec3& p) { return Eigen::Vector4d(p.x(), p.y(), p.z(), 0).cast<float>(); }

// The cloth's edges as compliant distance constraints (XPBD), four to a register.
class Springs {
 public:
  Springs(const Cloth& cloth, double dt);

  // Forgets the forces found so far, as at the start of a step.
  void release();

  // Continues the forces by `momentum` times their change since the last call, as the caller does the positions.
  void carry_on(float momentum);

  // One Gauss-Seidel pass. `x` has a spare place after the cloth's vertices. Returns the squared size of what it
  // changed.
  float project(std::span<Point4> x);

  // For each vertex, the sum of its edges' pulls so far, m.
  std::vector<float> pulls() const;

 private:
  // Four edges with no vertex in common. Spare places join the spare vertex to itself.
  struct alignas(16) Batch {
    std::array<int32_t, 4> a, b;
    std::array<float, 4> length;
    std::array<float, 4> share_a, share_b;  // of a correction; what is left of 1 is the spring's give
    std::array<float, 4> pull, last_pull;   // the correction so far, m
  };

  int vertex_count_;
  std::vector<Batch> batches_;
};

}  // namespace muslin
