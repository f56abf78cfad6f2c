#pragma once

#include "muslin/network/layout.hpp"

namespace muslin {

// A model as plain data. The readers guarantee that the tensors are finite and are those that the settings call for.
struct StoredModel {
  NetworkConfig config;
  StoredTensors tensors;
  std::map<std::string, std::string> notes;
};

// These two take a .pt or .pth to be one of the authors' checkpoints, and anything else to be Muslin's safetensors.
StoredModel read_model(const std::filesystem::path& path);
void write_model(const std::filesystem::path& path, StoredModel model);

StoredModel parse_model(std::span<const std::byte> bytes, const std::string& name);

}  // namespace muslin
