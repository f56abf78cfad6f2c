#pragma once

#include "muslin/network/ops/bridge.hpp"

namespace muslin {

struct LayerNorm {
  Tensor operator()(const Tensor& tokens) const;  // [tokens, width] -> the same

  Tensor gain, bias;  // [width]
  double epsilon = 1e-5;
};

}  // namespace muslin
