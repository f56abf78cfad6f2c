#include "muslin/network/decoder.hpp"

#include "muslin/network/layout.hpp"

namespace muslin {

SpatialDecoder::SpatialDecoder(const NetworkConfig& config, const Weights& weights)
    : graph_(weights, kDecoderPrefix + "gnn", config.decoder_graph_layers, config.head == Head::correction),
      head_(weights.linear(kDecoderPrefix + "to_output")) {
  if (config.latents == 0) return;
  latent_norm_ = weights.norm(kDecoderPrefix + "cross_attn_norm_kv");
  to_keys_values_ = weights.linear(kDecoderPrefix + "cross_attn.to_kv");
  read_.emplace(weights, kDecoderPrefix, "cross_attn_norm_q", config.heads);
  if (config.head == Head::positions) rest_position_ = PointEmbedding(weights, kDecoderPrefix + "point_embed");
}

Tensor SpatialDecoder::operator()(Queries queries, const Tensor& latents, const MeshContext& mesh) const {
  Tensor tokens = read_ ? (*read_)(queries, to_keys_values_(latent_norm_(latents)), mesh.decoder_bias) : latents;
  queries = {};                                         // lowers the peak of memory on big meshes
  tokens = graph_(std::move(tokens), mesh.neighbours);  // [vertices, width]
  const FullPrecision for_positions;
  return head_(tokens);
}

}  // namespace muslin
