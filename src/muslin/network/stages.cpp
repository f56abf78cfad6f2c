#include "muslin/network/stages.hpp"

#include <ATen/ops/stack.h>

#include "muslin/network/ops/mix_vectors.hpp"

namespace muslin {

Stages::Stages(const NetworkConfig& config, const Weights& weights)
    : encoder(config, weights), temporal(config, weights), decoder(config, weights) {}

Tensor Stages::correct(const Tensor& features, const MeshContext& mesh) const {
  const Tensor tokens = encoder.embed_features(features, mesh);           // [vertices, width]
  const Tensor latents = temporal({encoder(tokens, {}, mesh)}, mesh)[0];  // [latents, width]
  return mix_vectors(decoder(decoder.queries(tokens), latents, mesh), features);
}

Tensor Stages::predict(const std::vector<Input>& frames, const Queries& rest_queries, const MeshContext& mesh) const {
  std::vector<Tensor> latents, positions;
  for (const Input& frame : frames) {
    Tensor tokens = encoder.embed_cloth(frame.cloth, frame.cloth_displacement, mesh);  // [vertices, width]
    latents.push_back(encoder(std::move(tokens), frame.collider_keys_values, mesh));   // [latents, width]
  }
  for (const Tensor& next : temporal(latents, mesh)) positions.push_back(decoder(rest_queries, next, mesh));
  return at::stack(positions);
}

}  // namespace muslin
