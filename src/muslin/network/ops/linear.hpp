#pragma once

#include <memory>

#include "muslin/network/ops/bridge.hpp"
#include "muslin/network/options.hpp"

namespace muslin {

// x -> x weight^T + bias. The algebra on these maps is differentiable, so training uses the folded forms too.
struct Affine {
  // The one map that equals `inner` followed by this.
  Affine after(const Affine& inner) const;

  // The map that equals adding `offset` [inputs] and then this.
  Affine after_adding(const Tensor& offset) const;

  // Of a map on several equal inputs laid side by side, the term of one. The first term keeps the bias.
  Affine term(int64_t index, int64_t count) const;

  // Both maps' outputs, side by side.
  Affine beside(const Affine& other) const;

  Tensor weight;  // [outputs, inputs]
  Tensor bias;    // [outputs], or undefined
};

class Int8Weights;

// A dense layer and its activation.
class Linear {
 public:
  Linear() = default;

  // Follows the map's tensors, and passes gradients to them.
  explicit Linear(Affine map, Activation activation = Activation::none);

  // Takes a packed copy, for inference.
  Linear(const Affine& map, Activation activation, InferenceOptions options);

  // activation(map(x)) + residual, for x [tokens, inputs].
  Tensor operator()(const Tensor& x, const Tensor& residual = {}) const;

 private:
  Tensor run_kernels(const Tensor& x, const Tensor& residual) const;

  Affine map_;  // the weight is dropped once it is packed or quantised
  Activation activation_ = Activation::none;
  int64_t inputs_ = 0, outputs_ = 0;  // before the activation
  Tensor panels_;
  std::shared_ptr<const Int8Weights> int8_;
};

}  // namespace muslin
