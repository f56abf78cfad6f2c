#include "muslin/network/stages.hpp"

#include <ATen/ops/stack.h>

#include "muslin/network/ops/mix_vectors.hpp"

namespace muslin {

constexpr double kChangeUnit = 3e-3;  // m: about what gravity adds in a frame

Stages::Stages(const NetworkConfig& config, const Weights& weights)
    : encoder(config, weights),
      temporal(config, weights),
      decoder(config, weights),
      coasted_frames(config.is_graph_only() ? config.block : 0) {}

Tensor Stages::correct(const Tensor& features, const MeshContext& mesh) const {
  const Tensor tokens = encoder.embed_features(features, mesh);           // [vertices, width]
  const Tensor latents = temporal({encoder(tokens, {}, mesh)}, mesh)[0];  // [latents, width]
  return mix_vectors(decoder(decoder.queries(tokens), latents, mesh), features);
}

Tensor Stages::predict(const std::vector<Input>& frames, const Tensor& rest_queries, const MeshContext& mesh) const {
  std::vector<Tensor> latents, positions;
  for (const Input& frame : frames) {
    const Tensor tokens = encoder.embed_cloth(frame.cloth, frame.cloth_displacement, frame.collider_keys_values,
                                              mesh);                       // [vertices, width]
    latents.push_back(encoder(tokens, frame.collider_keys_values, mesh));  // [latents, width]
  }
  for (const Tensor& next : temporal(latents, mesh)) {
    // The rest shape's embedding is cheap to redo and large to keep.
    positions.push_back(decoder({decoder.embed_rest(mesh), rest_queries}, next, mesh));
  }
  for (size_t i = 0; i < frames.size() && coasted_frames > 0; ++i)
    positions[i] = frames[i].cloth + coasted_frames * frames[i].cloth_displacement + kChangeUnit * positions[i];
  return at::stack(positions);
}

}  // namespace muslin
