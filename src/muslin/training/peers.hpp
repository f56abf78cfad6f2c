#pragma once

#include <string>

#include "muslin/network/options.hpp"

namespace at {
class Tensor;
}

namespace muslin {

// The processes that train one model together, through a process group that PyTorch has made in each.
struct Peers {
  bool is_first() const { return rank == 0; }

  // Every process calls these, in the same order. The tensor is on the device.
  void sum(at::Tensor& values) const;
  void wait_for_all() const;

  int rank = 0, count = 1;
  std::string group{};  // its name in PyTorch's registry
  Device device = Device::cpu;
};

}  // namespace muslin
