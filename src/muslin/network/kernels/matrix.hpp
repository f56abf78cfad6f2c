#pragma once

#include <algorithm>
#include <cstdint>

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
#pragma omp parallel for schedule(static) if (count > block)
  for (Index first = 0; first < count; first += block) body(first);
}

}  // namespace muslin::kernels
