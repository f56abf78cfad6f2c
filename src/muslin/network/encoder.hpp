#pragma once

#include "muslin/network/blocks.hpp"

namespace muslin {

// Turns a frame into latents: vertices become tokens, and learned queries read them and the collider's.
class SpatialEncoder {
 public:
  SpatialEncoder(const NetworkConfig& config, const Weights& weights);

  // Vertex tokens [vertices, width], for the correction head and for the paper's.
  Tensor embed_features(const Tensor& features, const MeshContext& mesh) const;
  Tensor embed_cloth(const Tensor& positions, const Tensor& displacements, const Tensor& collider,
                     const MeshContext& mesh) const;

  // The keys and values of the collider's triangles: [triangles, 2 width], or undefined if it has none. A graph-only
  // network looks a triangle up by its centre, which stands in place of its key: [triangles, 3 + width].
  Tensor collider_keys_values(const Tensor& positions, const Tensor& displacements,
                              const ColliderContext& collider) const;

  // [latents, width]. The collider's keys and values may be undefined.
  Tensor operator()(const Tensor& vertex_tokens, const Tensor& collider, const MeshContext& mesh) const;

 private:
  Tensor nearest_triangles(const Tensor& positions, const Tensor& collider) const;

  Mlp features_, cloth_velocity_, collider_velocity_, collider_geometry_, collider_offset_;
  PointEmbedding cloth_position_, collider_position_;
  GraphLayers graph_;
  Linear cloth_to_keys_values_, collider_to_keys_values_;
  std::optional<CrossAttention> read_;  // none in a graph-only network
  Queries learned_;                     // undefined with no latents
};

}  // namespace muslin
