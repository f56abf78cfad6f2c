#include "muslin/network/cuda/plugin.hpp"

#include <ATen/cuda/CUDAGraph.h>
#include <c10/cuda/CUDAFunctions.h>
#include <c10/cuda/CUDAGuard.h>

#include <mutex>

namespace muslin {
namespace {

int device_count() { return c10::cuda::device_count(); }

Step record(const Step& step) {
  static std::mutex one_capture_at_a_time;  // as LibTorch requires
  const std::scoped_lock lock(one_capture_at_a_time);

  // The default stream cannot be captured, and another stream does not wait for it unless told to.
  c10::cuda::getCurrentCUDAStream().synchronize();
  const c10::cuda::CUDAStream stream = c10::cuda::getStreamFromPool();
  const c10::cuda::CUDAStreamGuard guard(stream);

  // cuBLAS and cuDNN set themselves up on first use, which a capture does not allow.
  const bool has_work = step().defined();
  stream.synchronize();
  if (!has_work) return step;

  const auto graph = std::make_shared<at::cuda::CUDAGraph>();
  graph->capture_begin({0, 0}, cudaStreamCaptureModeThreadLocal);
  const at::Tensor result = step();
  graph->capture_end();
  return [graph, result] {
    graph->replay();
    return result;
  };
}

}  // namespace
}  // namespace muslin

extern "C" const muslin::CudaPlugin muslin_cuda_plugin{muslin::device_count, muslin::record};
