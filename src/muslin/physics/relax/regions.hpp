#pragma once

#include "muslin/mesh/mesh.hpp"

namespace muslin {

// A position in one register. Relaxing keeps the inverse mass in its last place; elsewhere that is zero.
using Point4 = Eigen::Vector4f;

inline Point4 to_point4(const Vec3& p) { return Eigen::Vector4d(p.x(), p.y(), p.z(), 0).cast<float>(); }

// The cloth's vertices in compact groups that threads can work on at once. They depend on the mesh alone, so the thread
// count changes nothing. Each vertex has a slot; a region's slots are consecutive, and its last one is spare.
class Regions {
 public:
  explicit Regions(std::span<const Vec3> rest);

  int count() const { return static_cast<int>(starts_.size()) - 1; }

  // Stands for a region where a term has vertices in several. It has no slots but a spare one.
  int seam() const { return count(); }

  int slot_count() const { return starts_.back() + 1; }
  int slot(int vertex) const { return slots_[vertex]; }
  int first_slot(int region) const { return starts_[region]; }
  int spare_slot(int region) const { return region == seam() ? starts_.back() : starts_[region + 1] - 1; }

  // The region that holds all these vertices, or the seam.
  int holding(std::span<const int> vertices) const;

 private:
  void split(std::span<int> vertices, std::span<const Vec3> rest);

  std::vector<int> starts_{0};
  std::vector<int> slots_, region_of_;  // by vertex
};

}  // namespace muslin
