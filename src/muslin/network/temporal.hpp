#pragma once

#include "muslin/network/blocks.hpp"

namespace muslin {

// A pre-norm transformer over the latents of consecutive frames. A block of frames sees itself and earlier blocks.
class TemporalTransformer {
 public:
  TemporalTransformer(const NetworkConfig& config, const Weights& weights);

  // From each frame's latents [latents, width] to those of the frame one block later.
  std::vector<Tensor> operator()(const std::vector<Tensor>& frames, const MeshContext& mesh) const;

 private:
  struct Layer {
    LayerNorm norm;
    Linear to_queries_keys_values, to_out;
    FeedForward feed_forward;
  };

  Tensor attend_causally(const Tensor& queries_keys_values, const MeshContext& mesh) const;

  int64_t heads_, block_;
  Tensor slots_;  // [most frames, width]; undefined for the correction head, which sees one frame
  std::vector<Layer> layers_;
};

}  // namespace muslin
