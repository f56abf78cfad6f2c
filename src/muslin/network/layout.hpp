#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "muslin/io/safetensors.hpp"
#include "muslin/network/config.hpp"

// Which tensors a network has. Their names are those of the authors' state dict.
namespace muslin {

inline const std::string kEncoderPrefix = "spatial_encoder.";
inline const std::string kTemporalPrefix = "encoder.layers.";
inline const std::string kDecoderPrefix = "spatial_decoder.decoder.";

// How an untrained tensor is filled.
enum class Fill { zeros, ones, unit_normal, fan_in_uniform, octaves };

struct ParameterSpec {
  std::vector<int64_t> shape;
  Fill fill;
};

using StoredTensors = std::map<std::string, StoredTensor>;

std::map<std::string, ParameterSpec> parameter_layout(const NetworkConfig& config);

// Throws, naming the tensor, if one is missing, extra or misshapen.
void check_layout(const NetworkConfig& config, const StoredTensors& tensors);

// The settings that the shapes of a checkpoint's tensors imply.
NetworkConfig infer_config(const StoredTensors& tensors, int heads);

StoredTensors untrained_tensors(const NetworkConfig& config, uint64_t seed);

}  // namespace muslin
