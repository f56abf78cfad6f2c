#pragma once

#include <ATen/core/Tensor.h>

#include "muslin/training/loss_terms.hpp"

// The paper's losses, of predicted cloth positions [vertices, 3] of any floating type, on any device.
namespace muslin {

// The mean over vertices of |x - truth|^2.
at::Tensor reconstruction_loss(const at::Tensor& x, const at::Tensor& truth);

// The mean over vertices of depth^3: how far a vertex is short of `margin` outside the nearest face, at most `deepest`.
at::Tensor contact_loss(const at::Tensor& x, std::span<const Vec3> collider, const Triangles& collider_triangles,
                        double margin, double deepest);

// See ccd_weights. `start` holds the cloth and then the collider, which moves to `collider`.
at::Tensor ccd_loss(const at::Tensor& x, std::span<const Vec3> collider, std::span<const Vec3> start,
                    const Surfaces& surfaces, BroadPhase& broad_phase, const CcdSettings& settings);

Points points_of(const at::Tensor& x);

}  // namespace muslin
