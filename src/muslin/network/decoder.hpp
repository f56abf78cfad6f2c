#pragma once

#include "muslin/network/blocks.hpp"

namespace muslin {

// Turns latents into numbers for each vertex: vertex tokens read the latents, then graph layers and a head follow.
class SpatialDecoder {
 public:
  SpatialDecoder(const NetworkConfig& config, const Weights& weights);

  // The correction head asks with the encoder's vertex tokens, and the paper's with the embedded rest shape.
  // With no latents there is nothing to ask, and both are undefined.
  Queries queries(const Tensor& vertex_tokens) const { return read_ ? read_->queries(vertex_tokens) : Queries(); }
  Tensor embed_rest(const MeshContext& mesh) const { return read_ ? rest_position_(mesh.rest) : Tensor(); }

  // [vertices, 3 + vector_count]
  Tensor operator()(Queries queries, const Tensor& latents, const MeshContext& mesh) const;

 private:
  PointEmbedding rest_position_;
  LayerNorm latent_norm_;
  Linear to_keys_values_;
  std::optional<CrossAttention> read_;
  GraphLayers graph_;
  Linear head_;
};

}  // namespace muslin
