#pragma once

#include <algorithm>

#include "muslin/physics/cloth.hpp"

namespace muslin {

// The cloth's connected parts, and what is known of each one's centre better than a network learns it: one that touches
// nothing falls freely, and one whose contacts have settled is where it should be. A part that relaxing does not move
// has no stress, and is left alone, lest the network's noise ripple it.
class Parts {
 public:
  explicit Parts(const Cloth& cloth);

  // Finds the parts in flight: those whose centre relaxing left where inertia put it.
  void observe(const State& state, std::span<const Vec3> relaxed, const World& world);

  // Of the vertex's part.
  const Vec3& velocity(int vertex) const { return velocities_[part_of_[vertex]]; }
  const Vec3& centre(int vertex) const { return centres_[part_of_[vertex]]; }

  bool all_at_ease() const { return !std::ranges::contains(at_ease_, 0); }

  // Takes out of the correction whatever would move the centre of a part in flight. Any other centre may go `most`
  // times as far as it was still drifting: where the contacts' forces have settled, as in a slide, it is where it
  // should be.
  void balance(std::span<Vec3> correction, std::span<const Vec3> drift, double most) const;

 private:
  template <class Value>
  Points means(const Value& value) const;

  const Cloth& cloth_;
  std::vector<int> part_of_;
  std::vector<double> masses_;  // these are by part
  Points velocities_, centres_;
  std::vector<uint8_t> flying_, at_ease_;
};

}  // namespace muslin
