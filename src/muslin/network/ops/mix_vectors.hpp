#pragma once

#include "muslin/network/ops/bridge.hpp"

namespace muslin {

// Reads each row of `head` [vertices, 3 + n] as a vector and n gates, and the first 3 n features as n vectors.
// Gives the head's vector plus the gated sum of the others: [vertices, 3].
Tensor mix_vectors(const Tensor& head, const Tensor& features);

}  // namespace muslin
