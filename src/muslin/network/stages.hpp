#pragma once

#include "muslin/network/decoder.hpp"
#include "muslin/network/encoder.hpp"
#include "muslin/network/temporal.hpp"

namespace muslin {

// The whole network, as training and inference both run it.
struct Stages {
  Stages(const NetworkConfig& config, const Weights& weights);

  // The correction head: [vertices, feature_count] -> [vertices, 3].
  Tensor correct(const Tensor& features, const MeshContext& mesh) const;

  struct Input {
    Tensor cloth, cloth_displacement;  // [vertices, 3]
    Tensor collider_keys_values;       // from the encoder; undefined if there is no collider
  };

  // The decoder's attention queries for the paper's head: [vertices, width].
  Tensor rest_queries(const MeshContext& mesh) const { return decoder.queries(decoder.embed_rest(mesh)).projected; }

  // The paper's head: [frames, vertices, 3]. What may be fixed between calls comes ready made.
  Tensor predict(const std::vector<Input>& frames, const Tensor& rest_queries, const MeshContext& mesh) const;

  SpatialEncoder encoder;
  TemporalTransformer temporal;
  SpatialDecoder decoder;
  int coasted_frames;  // like the baselines that it stands for, a graph-only network gives a change to coasting
};

}  // namespace muslin
