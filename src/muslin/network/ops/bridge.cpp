#include "muslin/network/ops/bridge.hpp"

#include <ATen/EmptyTensor.h>
#include <sys/mman.h>
#include <torch/csrc/autograd/function.h>

#include <algorithm>
#include <memory>

namespace muslin {
namespace {

class KernelBackward : public torch::autograd::Node {
 public:
  explicit KernelBackward(Backward backward) : backward_(std::move(backward)) {}

  void release_variables() override { backward_ = nullptr; }

 private:
  std::vector<Tensor> apply(std::vector<Tensor>&& gradients) override {
    TORCH_CHECK(backward_, "this graph's saved tensors were freed by an earlier backward pass");
    TORCH_CHECK(!at::GradMode::is_enabled(), "the network's CPU kernels give first derivatives only");
    return gradients[0].defined() ? backward_(with_dense_rows(gradients[0])) : std::vector<Tensor>(num_outputs());
  }

  Backward backward_;
};

}  // namespace

Tensor with_dense_rows(const Tensor& x) { return !x.defined() || x.stride(-1) == 1 ? x : x.contiguous(); }

kernels::Matrix as_matrix(const Tensor& x) {
  if (!x.defined()) return {};
  TORCH_INTERNAL_ASSERT(x.is_cpu() && (x.size(-1) == 1 || x.stride(-1) == 1));
  auto* data = x.data_ptr<float>();
  return x.dim() == 1 ? kernels::Matrix{data, 1, x.size(0), 0}
                      : kernels::Matrix{data, x.size(0), x.size(1), x.stride(0)};
}

Tensor uninitialised(int64_t rows, int64_t columns) {
  Tensor tensor = at::detail::empty_cpu({rows, columns}, at::kFloat);
  // Large tensors come fresh from the kernel, and huge pages fault in many times faster.
  constexpr size_t kHugePage = 2 << 20;
  void* start = tensor.data_ptr();
  size_t size = tensor.nbytes();
  if (std::align(kHugePage, kHugePage, start, size)) madvise(start, size / kHugePage * kHugePage, MADV_HUGEPAGE);
  return tensor;
}

bool wants_gradient(std::initializer_list<Tensor> inputs) {
  return at::GradMode::is_enabled() &&
         std::ranges::any_of(inputs, [](const Tensor& x) { return x.defined() && x.requires_grad(); });
}

void record_gradient(const Tensor& out, const std::vector<Tensor>& inputs, Backward backward) {
  // PyTorch 2.11, which GPU machines often have, holds a node by another kind of pointer than 2.16 does.
  const decltype(torch::autograd::Edge::function) node(std::make_unique<KernelBackward>(std::move(backward)));
  node->set_next_edges(torch::autograd::collect_next_edges(inputs));
  Tensor handle = out;
  torch::autograd::create_gradient_edge(handle, node);
}

}  // namespace muslin
