#include "muslin/network/weights.hpp"

#include "muslin/network/device.hpp"

namespace muslin {

Affine Weights::affine(const std::string& name) const {
  const auto bias = tensors_.find(name + ".bias");
  return {stored(name + ".weight"), bias == tensors_.end() ? Tensor() : bias->second};
}

Linear Weights::linear(const Affine& map, Activation activation) const {
  return options_ ? Linear(map, activation, *options_) : Linear(map, activation);
}

Linear Weights::linear(const std::string& name, Activation activation) const {
  return linear(affine(name), activation);
}

LayerNorm Weights::norm(const std::string& name, double epsilon) const {
  return {table(name + ".weight"), table(name + ".bias"), epsilon};
}

Tensor Weights::table(const std::string& name) const {
  return options_ ? placed_copy(stored(name), *options_) : stored(name);
}

Tensor Weights::exact_table(const std::string& name) const {
  return options_ ? placed_copy(stored(name), {Precision::float32, options_->device}) : stored(name);
}

}  // namespace muslin
