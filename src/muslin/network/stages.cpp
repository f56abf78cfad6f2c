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

Tensor Stages::predict(const std::vector<Input>& frames, const Tensor& rest_queries, const MeshContext& mesh) const {
  std::vector<Tensor> latents, positions;
  for (const Input& frame : frames) {
    const Tensor tokens = encoder.embed_cloth(frame.cloth, frame.cloth_displacement, mesh);  // [vertices, width]
    latents.push_back(encoder(tokens, frame.collider_keys_values, mesh));                    // [latents, width]
  }
  for (const Tensor& next : temporal(latents, mesh)) {
    // The rest shape's embedding is cheap to redo and large to keep.
    positions.push_back(decoder({decoder.embed_rest(mesh), rest_queries}, next, mesh));
  }
  return at::stack(positions);
}

}  // namespace muslin
