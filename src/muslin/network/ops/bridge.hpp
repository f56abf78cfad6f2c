#pragma once

#include <ATen/TensorOperators.h>
#include <ATen/core/Tensor.h>
#include <ATen/core/grad_mode.h>
#include <c10/core/impl/LocalDispatchKeySet.h>

#include <functional>
#include <initializer_list>
#include <vector>

#include "muslin/network/kernels/activation.hpp"

// Each operation in this folder is stated in LibTorch's own operators, which serve any device and type. Float32 on
// the CPU goes to the kernels instead, and the tests hold the two to the same values and gradients.
namespace muslin {

using at::Tensor;
using kernels::Activation;

// Whether LibTorch chooses the precision of operators on the tensor's device.
inline bool is_mixed_precision(const Tensor& x) {
  using enum c10::DispatchKey;
  return !c10::impl::tls_is_dispatch_key_excluded(x.is_cpu() ? AutocastCPU : AutocastCUDA);
}

// Mixed precision is LibTorch's work, on the CPU too.
inline bool suits_kernels(const Tensor& x) {
  return x.is_cpu() && x.scalar_type() == at::kFloat && !is_mixed_precision(x);
}

// Turns mixed precision off while it lasts.
class FullPrecision {
  c10::impl::ExcludeDispatchKeyGuard guard_{c10::autocast_dispatch_keyset};
};

// The tensor itself if each of its rows is contiguous, else a copy.
Tensor with_dense_rows(const Tensor& x);

// A view of a matrix with dense rows, or of a vector as one row. An undefined tensor gives an empty view.
kernels::Matrix as_matrix(const Tensor& x);

Tensor uninitialised(int64_t rows, int64_t columns);

bool wants_gradient(std::initializer_list<Tensor> inputs);

// Tells autograd that `out` came from `inputs`. Given out's gradient, `backward` returns one for each input. It must
// not capture `out` itself, which would then never be freed.
using Backward = std::function<std::vector<Tensor>(const Tensor& out_gradient)>;
void record_gradient(const Tensor& out, const std::vector<Tensor>& inputs, Backward backward);

}  // namespace muslin
