#pragma once

#include <algorithm>
#include <numeric>
#include <vector>

namespace muslin {

// Groups of the numbers from 0, each named by its lowest member.
class DisjointSets {
 public:
  explicit DisjointSets(size_t count) : parents_(count) { std::ranges::iota(parents_, 0); }

  int find(int item) {
    while (parents_[item] != item) item = parents_[item] = parents_[parents_[item]];
    return item;
  }

  void join(int a, int b) {
    a = find(a);
    b = find(b);
    parents_[std::max(a, b)] = std::min(a, b);
  }

 private:
  std::vector<int> parents_;
};

}  // namespace muslin
