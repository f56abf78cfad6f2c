#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <span>
#include <string>

#include "muslin/network/config.hpp"
#include "muslin/network/options.hpp"

namespace muslin {

class Network;
struct StoredModel;

// A network's settings and weights. Copies share the weights.
class Model {
 public:
  // A Muslin model file, or, if the extension is .pt or .pth, one of the authors' checkpoints.
  static Model load(const std::filesystem::path& path);

  // The bytes of a Muslin model file; `name` stands for it in errors.
  static Model from_bytes(std::span<const std::byte> bytes, const std::string& name);

  // Untrained weights. A correction head starts by giving zero.
  static Model random(const NetworkConfig& config, uint64_t seed);

  // The extension picks the format, as in load. A checkpoint holds no notes.
  void save(const std::filesystem::path& path) const;

  // A copy with weights of its own, held on that device for training.
  Model clone(Device device = Device::cpu) const;

  // A correction model that takes so many more vectors before its own features, and gives what this one does.
  Model ignoring_first_vectors(int count) const;

  const NetworkConfig& config() const;
  size_t parameter_count() const;

  // The differentiable network; see network.hpp.
  const Network& network() const { return *network_; }

  std::map<std::string, std::string> notes;  // free-form, and stored in the file

 private:
  explicit Model(StoredModel stored);

  std::shared_ptr<const Network> network_;
};

}  // namespace muslin
