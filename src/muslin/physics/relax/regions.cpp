#include "muslin/physics/relax/regions.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

#include "muslin/mesh/parallel.hpp"

namespace muslin {
namespace {

constexpr size_t kLargestLeaf = 2400;    // vertices; its terms fit a core's cache
constexpr size_t kSmallestShared = 800;  // a smaller cloth is not worth a second thread

}  // namespace

Regions::Regions(std::span<const Vec3> rest) : slots_(rest.size()), leaf_of_(rest.size()) {
  std::vector<int> vertices(rest.size());
  std::ranges::iota(vertices, 0);
  const size_t leaves = std::bit_ceil(std::max<size_t>(2, run_count(rest.size(), kLargestLeaf)));
  split(vertices, rest, kWhole, rest.size() <= kSmallestShared ? 1 : static_cast<int>(leaves));
}

void Regions::split(std::span<int> vertices, std::span<const Vec3> rest, int region, int leaves) {
  if (region >= leaves) {
    std::ranges::sort(vertices);
    int next = starts_.back();
    for (const int v : vertices) {
      slots_[v] = next++;
      leaf_of_[v] = region;
    }
    starts_.push_back(next + 1);
    return;
  }
  Eigen::AlignedBox3d box;
  for (const int v : vertices) box.extend(rest[v]);
  int axis = 0;
  box.sizes().maxCoeff(&axis);
  const size_t half = vertices.size() / 2;
  std::ranges::nth_element(vertices, vertices.begin() + static_cast<ptrdiff_t>(half), {},
                           [&](int v) { return std::pair(rest[v][axis], v); });
  split(vertices.first(half), rest, 2 * region, leaves);
  split(vertices.subspan(half), rest, 2 * region + 1, leaves);
}

int Regions::holding(std::span<const int> vertices) const {
  const int leaf = leaf_of_[vertices[0]];
  unsigned differing = 0;
  for (const int v : vertices) differing |= leaf ^ leaf_of_[v];
  return leaf >> std::bit_width(differing);
}

}  // namespace muslin
