#include "muslin/network/device.hpp"

#include <ATen/detail/CUDAHooksInterface.h>
#include <dlfcn.h>

#include "muslin/mesh/error.hpp"
#include "muslin/network/cuda/plugin.hpp"

namespace muslin {
namespace {

const CudaPlugin& cuda_plugin() {
  static const CudaPlugin* const plugin = [] {
    void* library = dlopen("libmuslin_cuda.so", RTLD_NOW | RTLD_GLOBAL);
    if (!library) throw Error("cannot load the CUDA libraries ({}); use the cpu device", dlerror());
    return static_cast<const CudaPlugin*>(dlsym(library, "muslin_cuda_plugin"));
  }();
  return *plugin;
}

}  // namespace

at::Device open_device(Device device) {
  if (device == Device::cpu) return at::kCPU;
  if (cuda_plugin().device_count() == 0) {
    throw Error("the cuda device needs an NVIDIA GPU and its driver, and none was found; use the cpu device");
  }
  // LibTorch looks for its CUDA half only once, and a backward pass makes it look.
  if (!at::detail::getCUDAHooks().isBuilt()) {
    throw Error("this process has already trained on the CPU, so LibTorch cannot use the GPU; start a new process");
  }
  return at::kCUDA;
}

at::Tensor placed_copy(const at::Tensor& tensor, InferenceOptions options) {
  const at::ScalarType type = options.precision == Precision::float16 ? at::kHalf : at::kFloat;
  return tensor.detach().to(open_device(options.device), type, /*non_blocking=*/false, /*copy=*/true,
                            at::MemoryFormat::Contiguous);
}

Step recorded(Step step, Device device) { return device == Device::cpu ? std::move(step) : cuda_plugin().record(step); }

void check_options(InferenceOptions options) {
  if (options.precision == Precision::float16 && options.device != Device::cuda) {
    throw Error("float16 runs only on the cuda device; on the CPU choose float32 or int8");
  }
  if (options.precision == Precision::int8 && options.device != Device::cpu) {
    throw Error("int8 runs only on the CPU; on the cuda device choose float32 or float16");
  }
  open_device(options.device);
}

}  // namespace muslin
