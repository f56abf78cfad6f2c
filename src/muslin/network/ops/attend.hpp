#pragma once

#include "muslin/network/ops/bridge.hpp"

namespace muslin {

// Adds log weight of the key - sharpness * (distance from query to key)^2 to every score. Empty means no bias.
struct DistanceBias {
  // [queries or keys, 4]: a point, then a log weight. With a first dimension of meshes, the tokens are those of each
  // mesh in turn, and attend only within it.
  Tensor query_sites, key_sites;
  Tensor sharpness;  // [heads]
};

// Multi-head attention of queries [queries, width] on keys and values [keys, 2 width]. Gives [queries, width].
Tensor attend(const Tensor& queries, const Tensor& keys_values, int64_t heads, const DistanceBias& bias = {});

}  // namespace muslin
