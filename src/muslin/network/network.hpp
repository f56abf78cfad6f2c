#pragma once

#include "muslin/network/context.hpp"
#include "muslin/network/weights.hpp"

namespace muslin {

// One frame of input to the paper's head, as in PredictorFrame. Each is [vertices, 3].
struct FrameTensors {
  Tensor cloth, cloth_displacement;
  Tensor collider, collider_displacement;
};

// The differentiable network. An optimiser changes its parameters in place.
class Network {
 public:
  // The tensors must follow parameter_layout(config).
  Network(const NetworkConfig& config, NamedTensors tensors);

  const NetworkConfig& config() const { return config_; }
  const NamedTensors& tensors() const { return tensors_; }

  // The tensors that training changes, in order of name.
  std::vector<Tensor> parameters() const;

  // The correction head: [vertices, feature_count] -> [vertices, 3].
  Tensor forward(const Tensor& features, const MeshContext& mesh) const;

  // The paper's head, on consecutive frames: the cloth one block after each, [frames, vertices, 3].
  Tensor forward(const std::vector<FrameTensors>& frames, const MeshContext& mesh,
                 const ColliderContext& collider) const;

  // Throws unless the network has this head.
  void require_head(Head head) const;

 private:
  NetworkConfig config_;
  NamedTensors tensors_;
};

}  // namespace muslin
