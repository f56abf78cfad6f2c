#include "muslin/network/checkpoint/checkpoint.hpp"

#include <ATen/core/Tensor.h>
#include <ATen/ops/from_blob.h>
#include <c10/util/strides.h>
#include <caffe2/serialize/inline_container.h>

#include <cmath>
#include <cstring>
#include <utility>

#include "muslin/io/file.hpp"
#include "muslin/io/shape.hpp"
#include "muslin/mesh/error.hpp"
#include "muslin/network/checkpoint/pickle.hpp"
#include "muslin/network/runtime.hpp"

namespace muslin {
namespace {

// A state dict's pickle takes about 200 bytes a tensor.
constexpr int64_t kLargestPickle = 4 << 20;

void check_finite(const std::string& name, const StoredTensor& tensor) {
  const auto is_finite = [](float value) { return std::isfinite(value); };
  if (std::ranges::count_if(tensor.values, is_finite) != std::ssize(tensor.values)) {
    throw Error("tensor '{}' holds a NaN or an infinity", name);
  }
}

at::ScalarType element_type(const std::string& storage_type) {
  if (storage_type == "FloatStorage") return at::kFloat;
  if (storage_type == "DoubleStorage") return at::kDouble;
  if (storage_type == "HalfStorage") return at::kHalf;
  if (storage_type == "BFloat16Storage") return at::kBFloat16;
  throw Error("'{}' is not a type of storage", storage_type);
}

class CheckpointReader {
 public:
  CheckpointReader(std::istream& stream, int64_t file_size)
      : archive_(&stream), file_size_(file_size), values_left_(file_size) {}

  StoredTensors read() {
    const at::Tensor pickle = record("data.pkl", at::kByte, kLargestPickle);
    const std::string_view bytes(static_cast<const char*>(pickle.const_data_ptr()), pickle.nbytes());
    StoredTensors tensors;
    for (const auto& [name, pickled] : unpickle_state_dict(bytes))
      check_finite(name, tensors[name] = read(name, pickled));
    return tensors;
  }

 private:
  at::Tensor record(const std::string& name, at::ScalarType type, int64_t most_bytes) {
    if (!archive_.hasRecord(name)) throw Error("the archive has no record '{}'", name);
    if (std::cmp_greater(archive_.getRecordSize(name), most_bytes))
      throw Error("record '{}' is implausibly large", name);
    auto [data, size] = archive_.getRecord(name);
    const auto owner = std::make_shared<at::DataPtr>(std::move(data));
    return at::from_blob(owner->get(), {static_cast<int64_t>(size / at::elementSize(type))}, [owner](void*) {}, type);
  }

  StoredTensor read(const std::string& name, const PickledTensor& pickled) try {
    // Views can repeat a storage without end, so the file's size limits how many values it may claim.
    const std::optional<int64_t> count = element_count(pickled.shape);
    if (!count || *count > values_left_) throw Error("tensor '{}' claims more values than the file can hold", name);
    values_left_ -= *count;
    const at::ScalarType type = element_type(pickled.storage_type);
    if (!storage_.defined() || pickled.storage_key != storage_key_ || type != storage_.scalar_type()) {
      storage_ = record("data/" + pickled.storage_key, type, file_size_);
      storage_key_ = pickled.storage_key;
    }
    StoredTensor tensor{pickled.shape, std::vector<float>(*count)};
    at::from_blob(tensor.values.data(), tensor.shape)
        .copy_(storage_.as_strided(pickled.shape, pickled.strides, pickled.offset));
    return tensor;
  } catch (const c10::Error& error) {
    throw Error("tensor '{}' is damaged: {}", name, error.msg());
  }

  caffe2::serialize::PyTorchStreamReader archive_;
  int64_t file_size_, values_left_;
  at::Tensor storage_;  // the last one read, since all the tensors may be views of one
  std::string storage_key_;
};

}  // namespace

StoredTensors read_checkpoint(const std::filesystem::path& path) {
  prepare_thread();
  std::ifstream stream = open_input(path);
  try {
    return CheckpointReader(stream, static_cast<int64_t>(std::filesystem::file_size(path))).read();
  } catch (const Error& error) {
    throw Error("{}: {}", path.string(), error.what());
  } catch (const c10::Error&) {
    throw Error("{}: not an archive written by torch.save, or a truncated or damaged one", path.string());
  }
}

void write_checkpoint(const std::filesystem::path& path, const StoredTensors& tensors) {
  try {
    for (const auto& [name, tensor] : tensors) check_finite(name, tensor);
  } catch (const Error& error) {
    throw Error("{}: {}", path.string(), error.what());
  }
  StagedOutput output(path);
  std::ofstream stream(output.path(), std::ios::binary);
  // The stream remembers a failure. Reporting one to the archive would make its destructor throw.
  caffe2::serialize::PyTorchStreamWriter archive([&stream](const void* bytes, size_t size) {
    stream.write(static_cast<const char*>(bytes), static_cast<std::streamsize>(size));
    return size;
  });
  PickledTensors pickled;
  for (const auto& [name, tensor] : tensors) {
    const std::string key = std::to_string(pickled.size());
    const c10::DimVector strides = c10::contiguous_strides(tensor.shape);
    pickled[name] = {"FloatStorage", key, 0, tensor.shape, {strides.begin(), strides.end()}};
    archive.writeRecord("data/" + key, tensor.values.data(), tensor.values.size() * sizeof(float));
  }
  const std::string pickle = pickle_state_dict(pickled);
  archive.writeRecord("data.pkl", pickle.data(), pickle.size());
  archive.writeEndOfFile();
  stream.close();
  if (!stream) throw Error("{}: cannot write: {}", path.string(), std::strerror(errno));
  output.commit();
}

}  // namespace muslin
