#pragma once

#include "muslin/collision/box_tree.hpp"
#include "muslin/collision/pair.hpp"

// Vectorised searches of one leaf of a tree against the whole of another. Primitives that share a vertex never pair.
namespace muslin {

struct Search {
  float margin;      // pairs that stay farther apart than this may be left out
  bool marked_only;  // only pairs that hold a marked vertex
};

struct EdgeFace {
  Edge edge;
  Triangle face;
};

void search_leaf(const BoxTree<1>& vertices, size_t leaf, const BoxTree<3>& faces, Search search,
                 std::vector<Pair>& found);

// Given one tree twice, it finds each pair once.
void search_leaf(const BoxTree<2>& edges, size_t leaf, const BoxTree<2>& others, Search search,
                 std::vector<Pair>& found);

void search_leaf(const BoxTree<2>& edges, size_t leaf, const BoxTree<3>& faces, Search search,
                 std::vector<EdgeFace>& found);

}  // namespace muslin
