#include "muslin/network/ops/linear.hpp"

#include <ATen/ops/cat.h>
#include <ATen/ops/gelu.h>
#include <ATen/ops/linear.h>
#include <ATen/ops/silu.h>

#include "muslin/network/device.hpp"
#include "muslin/network/kernels/dense.hpp"
#include "muslin/network/ops/int8.hpp"

namespace muslin {
namespace {

// Quantising the tokens of a narrower layer costs more than its product saves. This also spares the coordinates.
constexpr int64_t kNarrowestInt8Layer = 128;

Tensor activated(const Tensor& sums, Activation f) {
  if (f == Activation::none) return sums;
  if (f == Activation::gelu) return at::gelu(sums);
  const std::vector<Tensor> halves = sums.chunk(2, -1);
  return halves[0] * (f == Activation::gated_gelu ? at::gelu(halves[1]) : at::silu(halves[1]));
}

Tensor packed(const Tensor& weight, Activation f) {
  Tensor panels = uninitialised(kernels::panel_count(weight.size(0), f) * weight.size(1), kernels::kPanelWidth);
  kernels::pack(as_matrix(with_dense_rows(weight)), f, as_matrix(panels));
  return panels;
}

Tensor input_gradient(const Tensor& weight, const Tensor& sums_gradient) {
  const Tensor panels =
      uninitialised(kernels::panel_count(weight.size(1), Activation::none) * weight.size(0), kernels::kPanelWidth);
  kernels::pack_transpose(as_matrix(with_dense_rows(weight)), as_matrix(panels));
  Tensor gradient = uninitialised(sums_gradient.size(0), weight.size(1));
  kernels::dense(as_matrix(sums_gradient), as_matrix(panels), nullptr, Activation::none, {}, {}, as_matrix(gradient));
  return gradient;
}

// The gradients of x, the weight, the bias and the residual.
std::vector<Tensor> linear_gradients(const Affine& map, Activation f, const Tensor& x, const Tensor& sums,
                                     const Tensor& out_gradient) {
  Tensor sums_gradient = out_gradient;
  if (f != Activation::none) {
    sums_gradient = uninitialised(sums.size(0), sums.size(1));
    kernels::activate_backward(f, as_matrix(sums), as_matrix(out_gradient), as_matrix(sums_gradient));
  }
  const Tensor weight_gradient = uninitialised(map.weight.size(0), map.weight.size(1));
  const Tensor bias_gradient = map.bias.defined() ? uninitialised(1, map.weight.size(0)).squeeze_(0) : Tensor();
  kernels::dense_parameter_gradients(as_matrix(x), as_matrix(sums_gradient), as_matrix(weight_gradient),
                                     as_matrix(bias_gradient));
  return {x.requires_grad() ? input_gradient(map.weight, sums_gradient) : Tensor(), weight_gradient, bias_gradient,
          out_gradient};
}

}  // namespace

Affine Affine::after(const Affine& inner) const {
  const FullPrecision for_weights;
  return {weight.mm(inner.weight), after_adding(inner.bias).bias};
}

Affine Affine::after_adding(const Tensor& offset) const {
  const FullPrecision for_weights;
  return {weight, bias.defined() ? bias.addmv(weight, offset) : weight.mv(offset)};
}

Affine Affine::term(int64_t index, int64_t count) const {
  return {weight.chunk(count, 1)[index], index == 0 ? bias : Tensor()};
}

Affine Affine::beside(const Affine& other) const {
  return {at::cat({weight, other.weight}), at::cat({bias, other.bias})};
}

Linear::Linear(Affine map, Activation activation)
    : map_(std::move(map)), activation_(activation), inputs_(map_.weight.size(1)), outputs_(map_.weight.size(0)) {}

Linear::Linear(const Affine& map, Activation activation, InferenceOptions options) : Linear(map, activation) {
  map_ = {{}, map.bias.defined() ? placed_copy(map.bias, options) : Tensor()};
  if (options.device != Device::cpu) {
    map_.weight = placed_copy(map.weight, options);
  } else if (options.precision == Precision::int8 && std::min(inputs_, outputs_) >= kNarrowestInt8Layer) {
    int8_ = std::make_shared<Int8Weights>(map.weight.cpu());
  } else {
    panels_ = packed(map.weight.cpu(), activation);
  }
}

Tensor Linear::operator()(const Tensor& x, const Tensor& residual) const {
  TORCH_CHECK(x.dim() == 2 && x.size(1) == inputs_, "a layer of ", inputs_, " inputs was given ", x.sizes());
  if (int8_) return int8_->apply(with_dense_rows(x), map_.bias, activation_, with_dense_rows(residual));
  if (panels_.defined() || (suits_kernels(map_.weight) && suits_kernels(x)))
    return run_kernels(with_dense_rows(x), with_dense_rows(residual));
  const Tensor input = is_mixed_precision(x) ? x : x.to(map_.weight.scalar_type());
  const Tensor out = activated(at::linear(input, map_.weight, map_.bias), activation_);
  return residual.defined() ? out + residual : out;
}

Tensor Linear::run_kernels(const Tensor& x, const Tensor& residual) const {
  const bool training = wants_gradient({x, map_.weight, map_.bias, residual});
  const Tensor panels = panels_.defined() ? panels_ : packed(map_.weight, activation_);
  const Tensor sums = training && activation_ != Activation::none ? uninitialised(x.size(0), outputs_) : Tensor();
  Tensor out = uninitialised(x.size(0), kernels::is_gated(activation_) ? outputs_ / 2 : outputs_);
  kernels::dense(as_matrix(x), as_matrix(panels), as_matrix(map_.bias).data, activation_, as_matrix(residual),
                 as_matrix(sums), as_matrix(out));
  if (training) {
    record_gradient(out, {x, map_.weight, map_.bias, residual},
                    [map = map_, f = activation_, x, sums](const Tensor& gradient) {
                      return linear_gradients(map, f, x, sums, gradient);
                    });
  }
  return out;
}

}  // namespace muslin
