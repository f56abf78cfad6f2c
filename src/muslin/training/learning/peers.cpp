#include "muslin/training/peers.hpp"

#include <ATen/core/dispatch/Dispatcher.h>
#include <ATen/ops/zeros.h>

#include "muslin/network/device.hpp"

namespace muslin {

// The wheel has no headers for Gloo or NCCL, but PyTorch's collectives are operators too.
void Peers::sum(at::Tensor& values) const {
  if (count == 1) return;
  torch::jit::Stack stack{values, "sum", group};
  for (const char* name : {"_c10d_functional::all_reduce_", "_c10d_functional::wait_tensor"}) {
    const c10::OperatorHandle collective = c10::Dispatcher::singleton().findSchemaOrThrow(name, "");
    collective.schema().checkAndNormalizeInputs(stack);  // adds the defaults
    collective.callBoxed(stack);
  }
}

void Peers::wait_for_all() const {
  if (count == 1) return;
  at::Tensor nothing = at::zeros({1}, open_device(device));
  sum(nothing);
  nothing.item();  // waits for a GPU
}

}  // namespace muslin
