#include "muslin/physics/relax/regions.hpp"

#include <algorithm>
#include <numeric>

namespace muslin {
namespace {

constexpr size_t kLargestRegion = 2400;  // vertices; its terms fit a core's cache
constexpr size_t kSmallestShared = 800;  // a smaller cloth is not worth a second thread

}  // namespace

Regions::Regions(std::span<const Vec3> rest) : slots_(rest.size()), region_of_(rest.size()) {
  std::vector<int> vertices(rest.size());
  std::iota(vertices.begin(), vertices.end(), 0);
  split(vertices, rest);
}

void Regions::split(std::span<int> vertices, std::span<const Vec3> rest) {
  if (vertices.size() <= (vertices.size() == rest.size() ? kSmallestShared : kLargestRegion)) {
    std::ranges::sort(vertices);
    int next = starts_.back();
    for (const int v : vertices) {
      slots_[v] = next++;
      region_of_[v] = count();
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
  split(vertices.first(half), rest);
  split(vertices.subspan(half), rest);
}

int Regions::holding(std::span<const int> vertices) const {
  const int region = region_of_[vertices[0]];
  return std::ranges::all_of(vertices, [&](int v) { return region_of_[v] == region; }) ? region : seam();
}

}  // namespace muslin
