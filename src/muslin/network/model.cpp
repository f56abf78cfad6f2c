#include "muslin/network/model.hpp"

#include <ATen/ops/cat.h>
#include <ATen/ops/from_blob.h>

#include "muslin/network/device.hpp"
#include "muslin/network/model_file.hpp"
#include "muslin/network/network.hpp"
#include "muslin/network/runtime.hpp"

namespace muslin {

Model::Model(StoredModel stored) : notes(std::move(stored.notes)) {
  prepare_thread();
  NamedTensors tensors;
  for (auto& [name, tensor] : stored.tensors) {
    // The tensor takes the values over: a copy would double the memory that loading needs.
    const auto values = std::make_shared<std::vector<float>>(std::move(tensor.values));
    tensors[name] = at::from_blob(values->data(), tensor.shape, [values](void*) {}, at::kFloat);
  }
  network_ = std::make_shared<Network>(stored.config, std::move(tensors));
}

Model Model::load(const std::filesystem::path& path) { return Model(read_model(path)); }

Model Model::from_bytes(std::span<const std::byte> bytes, const std::string& name) {
  return Model(parse_model(bytes, name));
}

Model Model::random(const NetworkConfig& config, uint64_t seed) {
  return Model({config, untrained_tensors(config, seed), {}});
}

void Model::save(const std::filesystem::path& path) const {
  prepare_thread();
  StoredModel stored{config(), {}, notes};
  for (const auto& [name, tensor] : network_->tensors()) {
    const Tensor values = tensor.detach().cpu().contiguous();
    const float* first = values.const_data_ptr<float>();
    stored.tensors[name] = {values.sizes().vec(), {first, first + values.numel()}};
  }
  write_model(path, std::move(stored));
}

Model Model::clone(Device device) const {
  prepare_thread();
  NamedTensors tensors;
  for (const auto& [name, tensor] : network_->tensors()) tensors[name] = placed_copy(tensor, {.device = device});
  Model copy = *this;
  copy.network_ = std::make_shared<Network>(config(), std::move(tensors));
  return copy;
}

Model Model::ignoring_first_vectors(int count) const {
  network_->require_head(Head::correction);
  Model wider = clone();
  NamedTensors tensors = wider.network_->tensors();
  const auto insert_zeros = [&](const std::string& name, int64_t dimension, int64_t before, int64_t zeros) {
    const Tensor tensor = tensors.at(name).detach();
    std::vector<int64_t> shape = tensor.sizes().vec();
    shape[dimension] = zeros;
    tensors[name] = at::cat(
        {tensor.slice(dimension, 0, before), tensor.new_zeros(shape), tensor.slice(dimension, before)}, dimension);
  };
  insert_zeros(kEncoderPrefix + "feature_embed.0.weight", 1, 0, 3L * count);
  // The gates follow the free vector.
  for (const char* part : {"to_output.weight", "to_output.bias"}) insert_zeros(kDecoderPrefix + part, 0, 3, count);
  NetworkConfig settings = config();
  settings.feature_count += 3 * count;
  settings.vector_count += count;
  wider.network_ = std::make_shared<Network>(settings, std::move(tensors));
  return wider;
}

const NetworkConfig& Model::config() const { return network_->config(); }

size_t Model::parameter_count() const {
  size_t count = 0;
  for (const Tensor& parameter : network_->parameters()) count += parameter.numel();
  return count;
}

}  // namespace muslin
