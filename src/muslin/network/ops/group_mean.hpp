#pragma once

#include <memory>
#include <span>
#include <vector>

#include "muslin/network/kernels/sparse.hpp"
#include "muslin/network/ops/bridge.hpp"

namespace muslin {

// Averages tokens over fixed groups, such as each vertex's neighbours or each triangle's corners.
class GroupMean {
 public:
  GroupMean() = default;

  // Group i is members[offsets[i]] to members[offsets[i + 1] - 1], each below token_count. An empty group gives zero.
  GroupMean(const std::vector<int>& offsets, const std::vector<int>& members, int64_t token_count, at::Device device);

  // The parts' groups in turn, over their tokens in turn. They must be on the CPU.
  static GroupMean joined(std::span<const GroupMean> parts, at::Device device);

  // gelu(mean(tokens) + own) + residual, from [token_count, width] to [groups, width]. The last two may be undefined.
  Tensor gelu_of_mean(const Tensor& tokens, const Tensor& own, const Tensor& residual) const;

 private:
  int64_t token_count_ = 0;
  Tensor offsets_, members_;
  std::shared_ptr<const kernels::SparseMatrix> mean_, transpose_;  // only on the CPU
};

}  // namespace muslin
