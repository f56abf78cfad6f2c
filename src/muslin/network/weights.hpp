#pragma once

#include <map>
#include <optional>
#include <string>

#include "muslin/network/ops/layer_norm.hpp"
#include "muslin/network/ops/linear.hpp"

namespace muslin {

using NamedTensors = std::map<std::string, Tensor>;

// Makes layers from named parameters. This is all that differs between training and inference: with options the layers
// are packed copies on the chosen device, and without them they follow the parameters and pass gradients back.
class Weights {
 public:
  Weights(const NamedTensors& tensors, std::optional<InferenceOptions> options)
      : tensors_(tensors), options_(options) {}

  // As stored, for folding.
  const Tensor& stored(const std::string& name) const { return tensors_.at(name); }
  Affine affine(const std::string& name) const;

  Linear linear(const Affine& map, Activation activation = Activation::none) const;
  Linear linear(const std::string& name, Activation activation = Activation::none) const;
  LayerNorm norm(const std::string& name, double epsilon = 1e-5) const;
  Tensor table(const std::string& name) const;

  // On the layers' device, but never rounded to their precision.
  Tensor exact_table(const std::string& name) const;

 private:
  const NamedTensors& tensors_;
  std::optional<InferenceOptions> options_;
};

}  // namespace muslin
