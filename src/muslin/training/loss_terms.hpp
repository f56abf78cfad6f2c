#pragma once

#include "muslin/collision/broad_phase.hpp"

// The part of the paper's collision losses that has no gradient: which vertices count, and against what. A loss is then
// a short formula in any tensor library; learning/losses.hpp has LibTorch's.
namespace muslin {

// For each cloth vertex, the plane of the nearest collider face, as a unit normal n and the offset n . p. The signed
// distance of x is n . x less the offset. With no faces, that is infinite.
std::vector<Eigen::Vector4d> contact_planes(std::span<const Vec3> cloth, std::span<const Vec3> collider,
                                            const Triangles& collider_triangles);

struct CcdSettings {
  double epsilon = 0.01;  // of the step, kept clear before an impact
  bool self = true, collider = true;
};

// The CCD loss is the mean, over colliding pairs and their four vertices, of |x_end - x_safe|^2, where x_safe is
// reached at t_safe = max(0, t_impact - epsilon). That equals the sum over vertices of weight |x_end - x_start|^2, and
// these are the weights: the cloth's, and then the collider's.
std::vector<double> ccd_weights(const Surfaces& surfaces, BroadPhase& broad_phase, std::span<const Vec3> start,
                                std::span<const Vec3> end, const CcdSettings& settings);

}  // namespace muslin
