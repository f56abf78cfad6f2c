#pragma once

#include <vector>

#include "muslin/network/kernels/activation.hpp"

namespace muslin::kernels {

// A sparse matrix as compressed rows.
struct SparseMatrix {
  // The matrix whose row i averages the entries members[offsets[i]] to members[offsets[i + 1] - 1] of a vector.
  static SparseMatrix averaging(std::vector<int> offsets, std::vector<int> members, Index columns);

  Index rows() const { return std::ssize(offsets) - 1; }
  SparseMatrix transpose() const;

  Index columns = 0;
  std::vector<int> offsets;  // [rows + 1]
  std::vector<int> indices;
  std::vector<float> values;
};

// out = f(a x + start) + residual, where f is not gated. The argument of f is kept in `sums` if that is given.
void sparse_multiply(const SparseMatrix& a, const Matrix& x, const Matrix& start, Activation f, const Matrix& residual,
                     const Matrix& sums, const Matrix& out);

}  // namespace muslin::kernels
