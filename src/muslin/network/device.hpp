#pragma once

#include <ATen/core/Tensor.h>

#include <functional>

#include "muslin/network/options.hpp"

namespace muslin {

// Loads the CUDA libraries when they are first needed. Throws if there is no GPU.
at::Device open_device(Device device);

// A copy on the options' device, in float16 if they say so.
at::Tensor placed_copy(const at::Tensor& tensor, InferenceOptions options);

// Work that always reads the same tensors. Its result holds until it runs again.
using Step = std::function<at::Tensor()>;

// On a GPU, records the step as a CUDA graph, so that each later run is one launch. On the CPU, the step itself.
Step recorded(Step step, Device device);

}  // namespace muslin
