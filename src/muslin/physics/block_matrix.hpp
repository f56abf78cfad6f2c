#pragma once

#include <algorithm>

#include "muslin/mesh/topology.hpp"

namespace muslin {

// A sparse symmetric matrix of 3 x 3 blocks, one row for each vertex. Only the upper triangle is stored.
struct BlockMatrix {
  BlockMatrix() = default;

  // `couplings` are sorted and unique, lower index first.
  BlockMatrix(int rows, std::span<const Edge> couplings);

  int rows() const { return static_cast<int>(offsets.size()) - 1; }

  // Where block (row, column) is in `blocks`, or -1. The diagonal comes first in its row.
  int find(int row, int column) const {
    for (int slot = offsets[row]; slot < offsets[row + 1]; ++slot) {
      if (columns[slot] == column) return slot;
    }
    return -1;
  }

  Mat3& diagonal(int row) { return blocks[offsets[row]]; }

  std::vector<int> offsets{0};  // [rows + 1]
  std::vector<int> columns;
  std::vector<Mat3> blocks;
};

inline BlockMatrix::BlockMatrix(int rows, std::span<const Edge> couplings) {
  auto next = couplings.begin();
  for (int row = 0; row < rows; ++row) {
    columns.push_back(row);
    for (; next != couplings.end() && (*next)[0] == row; ++next) columns.push_back((*next)[1]);
    offsets.push_back(static_cast<int>(columns.size()));
  }
  blocks.assign(columns.size(), Mat3::Zero());
}

}  // namespace muslin
