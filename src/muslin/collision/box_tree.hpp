#pragma once

#include <cstdint>

#include "muslin/mesh/mesh.hpp"

namespace muslin {

constexpr int kTreeWidth = 16;  // one AVX-512 register of floats

// A vertex at the start and at the end of a move: [time][axis].
using Sweep = std::array<std::array<float, 3>, 2>;

// Boxes at both ends of a move. Two things that move in straight lines cannot meet if one axis parts their boxes
// at both ends, so cloth that travels fast as a whole costs no more than cloth at rest.
struct alignas(64) BoxNode {
  float low[2][3][kTreeWidth];  // [time][axis][child]; an unused child is inside out
  float high[2][3][kTreeWidth];
  uint32_t used = 0;    // a bit for each child
  uint32_t marked = 0;  // the children that hold a marked vertex
};

// Vertices, edges or triangles (N = 1, 2, 3), laid out for vector instructions. Spare places repeat the last one.
template <int N>
struct alignas(64) Leaf {
  int32_t vertex[N][kTreeWidth];
  float at[2][N][3][kTreeWidth];  // [time][corner][axis][place]
};

// A complete 16-way tree, grouped once and refitted after each move. Node k's children are nodes 16k to 16k + 15
// of the level below; those of levels[0] are the places of leaves[k]. The last level has one node with one child.
template <int N>
struct BoxTree {
  BoxTree(std::vector<std::array<int, N>> primitives, std::span<const Vec3> shape);

  // Refits around the marked vertices, the only ones that may have moved, and records where they are.
  void refit(std::span<const Sweep> sweeps, std::span<const uint8_t> marked);

  bool has_marks() const { return !levels.empty() && levels.back()[0].marked != 0; }

  std::vector<Leaf<N>> leaves;
  std::vector<std::vector<BoxNode>> levels;
};

extern template struct BoxTree<1>;
extern template struct BoxTree<2>;
extern template struct BoxTree<3>;

}  // namespace muslin
