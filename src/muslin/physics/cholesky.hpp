#pragma once

#include "muslin/physics/elimination.hpp"

namespace muslin {

// A multifrontal Cholesky factorisation for matrices of one pattern. Its bits do not depend on the thread count.
class Cholesky {
 public:
  explicit Cholesky(const BlockMatrix& pattern) { reshape(pattern); }

  // Changes to another pattern, keeping the memory.
  void reshape(const BlockMatrix& pattern);

  // Returns false if the matrix is not positive definite.
  [[nodiscard]] bool factor(const BlockMatrix& matrix);

  Points solve(std::span<const Vec3> right_side) const;

 private:
  bool factor_supernode(int index, const BlockMatrix& matrix);

  Elimination plan_{BlockMatrix()};
  std::vector<size_t> panel_at_;  // offsets into panels_
  std::vector<double> panels_;
  std::vector<size_t> update_at_;  // offsets into updates_
  std::vector<double> updates_;    // what each supernode hands to its parent
  size_t tallest_ = 0;             // panel, in blocks
};

}  // namespace muslin
