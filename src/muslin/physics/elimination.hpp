#pragma once

#include "muslin/physics/block_matrix.hpp"

namespace muslin {

// The order in which to eliminate a BlockMatrix's rows, and the shape of its Cholesky factor. It depends on the
// pattern alone. All counts are in blocks, and "position" means a place in that order.
struct Elimination {
  explicit Elimination(const BlockMatrix& pattern);

  // A block of the matrix and its place in a supernode's columns.
  struct Entry {
    int slot, row, column;
    bool transposed;
  };

  // Consecutive columns of the factor that are stored and worked on as one dense panel.
  struct Supernode {
    int first = 0, width = 0;    // its positions
    std::vector<int> below;      // the later positions that it touches, ascending
    std::vector<int> in_parent;  // for each of those, the row of the parent's panel
    std::vector<int> children;   // earlier supernodes
    std::vector<Entry> entries;
  };

  std::vector<int> row_at;  // the matrix row at each position
  std::vector<Supernode> supernodes;

  // Ranges [begin, end) of supernodes. The ranges of one stage are independent of each other.
  std::vector<std::vector<std::array<int, 2>>> stages;
};

}  // namespace muslin
