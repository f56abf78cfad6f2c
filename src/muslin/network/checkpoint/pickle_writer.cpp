#include <functional>
#include <numeric>

#include "muslin/network/checkpoint/opcodes.hpp"
#include "muslin/network/checkpoint/pickle.hpp"

namespace muslin {
namespace {

std::string code(Opcode opcode) { return {static_cast<char>(opcode)}; }

std::string four_bytes(int64_t value) {
  const auto narrow = static_cast<int32_t>(value);
  return {reinterpret_cast<const char*>(&narrow), sizeof narrow};
}

std::string integer(int64_t value) { return code(Opcode::binint) + four_bytes(value); }
std::string text(const std::string& value) { return code(Opcode::binunicode) + four_bytes(std::ssize(value)) + value; }
std::string tuple(const std::string& items) { return code(Opcode::mark) + items + code(Opcode::tuple); }

std::string global(const std::string& module, const std::string& name) {
  return code(Opcode::global) + module + '\n' + name + '\n';
}

std::string call(const std::string& function, const std::string& arguments) {
  return function + tuple(arguments) + code(Opcode::reduce);
}

std::string integers(const std::vector<int64_t>& values) {
  std::string items;
  for (const int64_t value : values) items += integer(value);
  return tuple(items);
}

}  // namespace

std::string pickle_state_dict(const PickledTensors& tensors) {
  const std::string ordered_dict = call(global("collections", "OrderedDict"), "");
  std::string pickle = code(Opcode::proto) + '\x02' + ordered_dict;
  for (const auto& [name, tensor] : tensors) {
    const int64_t count = std::reduce(tensor.shape.begin(), tensor.shape.end(), int64_t{1}, std::multiplies());
    const std::string storage = tuple(text("storage") + global("torch", tensor.storage_type) +
                                      text(tensor.storage_key) + text("cpu") + integer(count)) +
                                code(Opcode::binpersid);
    const std::string view = integer(tensor.offset) + integers(tensor.shape) + integers(tensor.strides);
    const std::string no_gradient_or_hooks = code(Opcode::newfalse) + ordered_dict;
    pickle += text(name) + call(global("torch._utils", "_rebuild_tensor_v2"), storage + view + no_gradient_or_hooks);
    pickle += code(Opcode::setitem);
  }
  return pickle + code(Opcode::stop);
}

}  // namespace muslin
