#pragma once

#include "muslin/mesh/patches.hpp"
#include "muslin/mesh/track.hpp"
#include "muslin/network/config.hpp"
#include "muslin/network/ops/attend.hpp"
#include "muslin/network/ops/group_mean.hpp"
#include "muslin/network/options.hpp"

// What the network needs to know of a mesh. Neither context depends on the weights, so training keeps them.
namespace muslin {

struct MeshContext {
  MeshContext(const NetworkConfig& config, const SurfaceGraph& graph, Device device = Device::cpu);

  // For the correction head, meshes of equal vertex counts as one, whose parts know nothing of each other. Theirs must
  // be on the CPU. A GPU is only kept busy by many at once.
  MeshContext(std::span<const MeshContext* const> parts, Device device);

  Tensor rest;  // [vertices, 3]
  GroupMean neighbours;
  int64_t latents;                                       // or the vertices, if the network has none
  DistanceBias encoder_bias, latent_bias, decoder_bias;  // empty for the paper's head
};

struct ColliderContext {
  ColliderContext(const Triangles& faces, int64_t vertex_count, Device device = Device::cpu);

  Tensor triangles;  // [triangles, 3]
  GroupMean corners;
};

// A copy, as [vertices, 3].
Tensor to_tensor(const Frame& frame);

}  // namespace muslin
