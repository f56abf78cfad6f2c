#pragma once

#include <cstring>

#include "muslin/mesh/mesh.hpp"

namespace muslin {

// A position in one register. Relaxing keeps the inverse mass in its last place; elsewhere that is zero.
using Point4 = Eigen::Vector4f;

// Eigen would store the parts one by one, and the processor stalls on loading them as a whole.
inline Point4 to_point4(const Vec3& p, double fourth = 0) {
  using Whole [[gnu::vector_size(sizeof(Point4))]] = float;
  const Whole whole{static_cast<float>(p.x()), static_cast<float>(p.y()), static_cast<float>(p.z()),
                    static_cast<float>(fourth)};
  Point4 point;
  std::memcpy(point.data(), &whole, sizeof whole);
  return point;
}

// The cloth halved again and again, so that threads can work on its parts at once. Region 1 is all of it, and the
// halves of region r are 2r and 2r + 1. They depend on the mesh alone, so the thread count changes nothing. Each vertex
// has a slot; a leaf's slots are consecutive, and its last one is spare.
class Regions {
 public:
  static constexpr int kWhole = 1;

  explicit Regions(std::span<const Vec3> rest);

  // The leaves are the regions from this number up to end().
  int leaf_count() const { return static_cast<int>(starts_.size()) - 1; }
  int end() const { return 2 * leaf_count(); }

  int slot_count() const { return starts_.back(); }
  int slot(int vertex) const { return slots_[vertex]; }
  int first_slot(int leaf) const { return starts_[leaf - leaf_count()]; }

  // That of its first leaf.
  int spare_slot(int region) const {
    return region < leaf_count() ? spare_slot(2 * region) : first_slot(region + 1) - 1;
  }

  // The smallest region that holds all these vertices. Unless it is a leaf, they lie on the seam between its halves.
  int holding(std::span<const int> vertices) const;

 private:
  void split(std::span<int> vertices, std::span<const Vec3> rest, int region, int leaves);

  std::vector<int> starts_{0};
  std::vector<int> slots_, leaf_of_;  // by vertex
};

}  // namespace muslin
