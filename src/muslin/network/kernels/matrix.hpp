#pragma once

#include <algorithm>
#include <cstdint>

#include "muslin/mesh/parallel.hpp"

// The network's float32 arithmetic on the CPU. No result depends on the number of threads.
namespace muslin::kernels {

using Index = int64_t;

// A view of row-major floats. An empty view stands for an operand that is left out.
struct Matrix {
  float* data = nullptr;
  Index rows = 0, columns = 0;
  Index stride = 0;  // floats from one row to the next

  explicit operator bool() const { return data != nullptr; }
  float* row(Index i) const { return data + i * stride; }

  // Both stop at the matrix's edge.
  Matrix row_block(Index first, Index count) const {
    return data ? Matrix{row(first), std::min(count, rows - first), columns, stride} : Matrix{};
  }
  Matrix column_block(Index first, Index count) const {
    return data ? Matrix{data + first, rows, std::min(count, columns - first), stride} : Matrix{};
  }
};

constexpr Index ceil_div(Index a, Index b) { return (a + b - 1) / b; }

// Shares the blocks among threads in order, so that from one kernel to the next a row stays in one core's cache.
template <class Body>
void for_each_block(Index count, Index block, const Body& body) {
  const size_t blocks = ceil_div(count, block);
  const auto take_share = [&](size_t rank, size_t team) {
    for (auto [i, end] = share_of(blocks, rank, team); i < end; ++i) body(static_cast<Index>(i) * block);
  };
  on_team(blocks, std::cref(take_share));
}

}  // namespace muslin::kernels
