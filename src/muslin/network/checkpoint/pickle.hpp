#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace muslin {

// A tensor as a pickled state dict describes it. The values lie in another record of the archive.
struct PickledTensor {
  std::string storage_type;  // such as FloatStorage
  std::string storage_key;
  int64_t offset = 0;  // this and the strides count elements
  std::vector<int64_t> shape, strides;
};

using PickledTensors = std::map<std::string, PickledTensor>;

// Reads the pickle as data: nothing that it names is ever called, and a name that a state dict has no use for is
// refused.
PickledTensors unpickle_state_dict(std::string_view bytes);

// An OrderedDict of tensors that each fill a storage on the CPU.
std::string pickle_state_dict(const PickledTensors& tensors);

}  // namespace muslin
