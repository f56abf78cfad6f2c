#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <map>
#include <span>
#include <string>
#include <vector>

namespace muslin {

struct StoredTensor {
  std::vector<int64_t> shape;
  std::vector<float> values;  // row-major
};

struct TensorFile {
  std::map<std::string, StoredTensor> tensors;
  std::map<std::string, std::string> metadata;
};

// Reads F32 and F16 tensors, and refuses any that hold a NaN or an infinity.
TensorFile read_safetensors(const std::filesystem::path& path);

// The same for a file already in memory; errors call it by this name.
TensorFile parse_safetensors(std::span<const std::byte> bytes, const std::string& name);

// Writes F32. Refuses what the reader would, so that diverged weights never replace good ones.
void write_safetensors(const std::filesystem::path& path, const TensorFile& file);

}  // namespace muslin
