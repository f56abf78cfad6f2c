#include <algorithm>
#include <cstring>
#include <deque>

#include "muslin/mesh/error.hpp"
#include "muslin/network/checkpoint/opcodes.hpp"
#include "muslin/network/checkpoint/pickle.hpp"

namespace muslin {
namespace {

constexpr std::string_view kKnownGlobals[] = {"collections.OrderedDict",
                                              "torch._utils._rebuild_tensor_v2",
                                              "torch._utils._rebuild_parameter",
                                              "torch.FloatStorage",
                                              "torch.DoubleStorage",
                                              "torch.HalfStorage",
                                              "torch.BFloat16Storage"};
constexpr size_t kMostDimensions = 8, kLongestName = 1024;

struct Value {
  enum Kind { other, integer, text, global, tuple, dict, tensor };

  const Value& as(Kind wanted) const {
    if (kind != wanted) throw Error("the pickle is not a state dict of tensors");
    return *this;
  }

  const Value& item(size_t index) const {
    if (index >= as(tuple).items.size()) throw Error("the pickle describes a tensor incompletely");
    return *items[index];
  }

  Kind kind = other;
  int64_t number = 0;
  std::string_view name{};
  std::vector<Value*> items{};  // a dict's keys and values in turn; a tensor's one item is its tuple of arguments
};

class Unpickler {
 public:
  explicit Unpickler(std::string_view bytes) : rest_(bytes) {}

  const Value& run() {
    while (true) {
      const auto opcode = read<Opcode>();
      if (opcode == Opcode::stop) return *pop();
      execute(opcode);
    }
  }

 private:
  void execute(Opcode opcode) {
    using enum Opcode;
    switch (opcode) {
      case proto:
        take(1);
        return;
      case frame:
        take(8);
        return;
      case mark:
        return marks_.push_back(stack_.size());
      case binfloat:
        take(8);
        return push({});
      case none:
      case newtrue:
      case newfalse:
        return push({});
      case binint:
        return push({Value::integer, read<int32_t>()});
      case binint1:
        return push({Value::integer, read<uint8_t>()});
      case binint2:
        return push({Value::integer, read<uint16_t>()});
      case binunicode:
        return push({Value::text, 0, take(read<uint32_t>())});
      case short_binunicode:
        return push({Value::text, 0, take(read<uint8_t>())});
      case empty_tuple:
        return push_tuple(0);
      case tuple1:
        return push_tuple(1);
      case tuple2:
        return push_tuple(2);
      case tuple3:
        return push_tuple(3);
      case tuple:
        return push_tuple(count_since_mark());
      case empty_dict:
        return push({Value::dict});
      case setitem:
        return set_items(2);
      case setitems:
        return set_items(count_since_mark());
      case global: {
        const std::string_view module = line();
        return push_global(module, line());
      }
      case stack_global: {
        const std::string_view name = pop()->name;
        return push_global(pop()->name, name);
      }
      case reduce:
        return describe_call();
      case build:
        pop();
        return;  // a state dict's only attribute is its modules' versions
      case binpersid:
        return;  // the tuple that names a storage stands for it
      case binput:
        memo_[read<uint8_t>()] = top();
        return;
      case long_binput:
        memo_[read<uint32_t>()] = top();
        return;
      case memoize:
        memo_.emplace(memo_.size(), top());
        return;
      case binget:
        return recall(read<uint8_t>());
      case long_binget:
        return recall(read<uint32_t>());
      default:
        throw Error("the pickle uses opcode {:#04x}, which a plain state dict does not", static_cast<uint8_t>(opcode));
    }
  }

  void push_global(std::string_view module, std::string_view name) {
    const std::string wanted = fmt::format("{:.100}.{:.100}", module, name);
    const auto* known = std::ranges::find(kKnownGlobals, wanted);
    if (known == std::end(kKnownGlobals)) {
      throw Error("the pickle asks for {:?}; only a plain state dict of floating-point tensors is read", wanted);
    }
    push({Value::global, 0, *known});
  }

  void describe_call() {
    Value* arguments = pop();
    const std::string_view function = pop()->as(Value::global).name;
    if (function.ends_with("OrderedDict")) return push({Value::dict});
    if (function.ends_with("_rebuild_parameter"))
      return push({Value::tensor, 0, {}, arguments->item(0).as(Value::tensor).items});
    push({function.ends_with("_rebuild_tensor_v2") ? Value::tensor : Value::other, 0, {}, {arguments}});
  }

  void push_tuple(size_t count) { push({Value::tuple, 0, {}, pop_many(count)}); }

  void set_items(size_t count) {
    const std::vector<Value*> pairs = pop_many(count);
    if (top()->kind != Value::dict || count % 2 != 0) throw damaged();
    top()->items.insert(top()->items.end(), pairs.begin(), pairs.end());
  }

  void recall(size_t key) {
    if (!memo_.contains(key)) throw damaged();
    stack_.push_back(memo_[key]);
  }

  size_t count_since_mark() {
    if (marks_.empty() || marks_.back() > stack_.size()) throw damaged();
    const size_t count = stack_.size() - marks_.back();
    marks_.pop_back();
    return count;
  }

  void push(Value value) { stack_.push_back(&values_.emplace_back(std::move(value))); }
  Value* top() const { return stack_.empty() ? throw damaged() : stack_.back(); }
  Value* pop() { return pop_many(1)[0]; }

  std::vector<Value*> pop_many(size_t count) {
    if (count > stack_.size()) throw damaged();
    std::vector<Value*> popped(stack_.end() - static_cast<ptrdiff_t>(count), stack_.end());
    stack_.resize(stack_.size() - count);
    return popped;
  }

  std::string_view take(size_t count) {
    if (count > rest_.size()) throw damaged();
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(count);
    return taken;
  }

  std::string_view line() {
    const std::string_view text = take(rest_.find('\n'));
    take(1);
    return text;
  }

  template <class T>
  T read() {
    T value;
    std::memcpy(&value, take(sizeof value).data(), sizeof value);
    return value;
  }

  static Error damaged() { return Error("the pickle is damaged"); }

  std::string_view rest_;
  std::deque<Value> values_;  // owns them all, so that cycles and deep nesting are harmless
  std::vector<Value*> stack_;
  std::vector<size_t> marks_;
  std::map<size_t, Value*> memo_;
};

std::string name_of(const Value& value) {
  if (value.as(Value::text).name.size() > kLongestName)
    throw Error("the pickle holds a name of over {} bytes", kLongestName);
  return std::string(value.name);
}

std::vector<int64_t> sizes_of(const Value& tuple) {
  if (tuple.as(Value::tuple).items.size() > kMostDimensions) throw Error("a tensor has too many dimensions");
  std::vector<int64_t> sizes;
  for (const Value* size : tuple.items) sizes.push_back(size->as(Value::integer).number);
  return sizes;
}

}  // namespace

PickledTensors unpickle_state_dict(std::string_view bytes) {
  Unpickler unpickler(bytes);
  const std::vector<Value*>& entries = unpickler.run().as(Value::dict).items;
  PickledTensors tensors;
  for (size_t i = 0; i < entries.size(); i += 2) {
    const std::string name = name_of(*entries[i]);
    if (entries[i + 1]->kind != Value::tensor)
      throw Error("entry '{}' is not a tensor; save the bare state dict", name);
    const Value& arguments = *entries[i + 1]->items[0];  // (storage, offset, shape, strides, ...)
    const Value& storage = arguments.item(0);            // ("storage", type, key, device, size)
    const std::string_view type = storage.item(1).as(Value::global).name;
    tensors[name] = {std::string(type.substr(type.rfind('.') + 1)), name_of(storage.item(2)),
                     arguments.item(1).as(Value::integer).number, sizes_of(arguments.item(2)),
                     sizes_of(arguments.item(3))};
  }
  return tensors;
}

}  // namespace muslin
