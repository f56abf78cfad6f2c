#include "muslin/network/network.hpp"

#include "muslin/mesh/error.hpp"
#include "muslin/network/layout.hpp"
#include "muslin/network/runtime.hpp"
#include "muslin/network/stages.hpp"

namespace muslin {

Network::Network(const NetworkConfig& config, NamedTensors tensors) : config_(config), tensors_(std::move(tensors)) {
  for (const auto& [name, spec] : parameter_layout(config)) {
    tensors_.at(name).set_requires_grad(spec.fill != Fill::octaves);
  }
}

std::vector<Tensor> Network::parameters() const {
  std::vector<Tensor> trained;
  for (const auto& [name, tensor] : tensors_) {
    if (tensor.requires_grad()) trained.push_back(tensor);
  }
  return trained;
}

Tensor Network::forward(const Tensor& features, const MeshContext& mesh) const {
  require_head(Head::correction);
  prepare_thread();
  return Stages(config_, Weights(tensors_, std::nullopt)).correct(features, mesh);
}

Tensor Network::forward(const std::vector<FrameTensors>& frames, const MeshContext& mesh,
                        const ColliderContext& collider) const {
  require_head(Head::positions);
  prepare_thread();
  const Stages stages(config_, Weights(tensors_, std::nullopt));
  std::vector<Stages::Input> inputs;
  for (const FrameTensors& frame : frames) {
    inputs.push_back({frame.cloth, frame.cloth_displacement,
                      stages.encoder.collider_keys_values(frame.collider, frame.collider_displacement, collider)});
  }
  return stages.predict(inputs, stages.rest_queries(mesh), mesh);
}

void Network::require_head(Head head) const {
  if (config_.head == head) return;
  throw Error("this model {}", head == Head::positions ? "corrects a relaxed step; it cannot predict positions"
                                                       : "predicts positions; it cannot correct a relaxed step");
}

}  // namespace muslin
