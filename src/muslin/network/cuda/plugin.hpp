#pragma once

#include "muslin/network/device.hpp"

namespace muslin {

// What libmuslin_cuda.so exports, as `muslin_cuda_plugin`. Loading it also brings in LibTorch's CUDA operators.
struct CudaPlugin {
  int (*device_count)();
  Step (*record)(const Step& step);
};

}  // namespace muslin
