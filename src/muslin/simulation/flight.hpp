#pragma once

#include <algorithm>

#include "muslin/physics/cloth.hpp"

namespace muslin {

// A connected part of the cloth that touches nothing moves the same at any speed, and its centre falls freely. A
// network only learns that roughly, so this holds it to both. A part that falls as one, with no stress in it, is left
// alone, lest the network's noise ripple it.
class Flight {
 public:
  explicit Flight(const Cloth& cloth);

  // Finds the parts in flight: those whose centre relaxing left where inertia put it.
  void observe(const State& state, std::span<const Vec3> relaxed, const World& world);

  // The velocity of the vertex's part if that is in flight, and else zero.
  Vec3 drift(int vertex) const { return flying_[part_of_[vertex]] != 0 ? velocities_[part_of_[vertex]] : Vec3::Zero(); }

  bool all_at_ease() const { return std::ranges::find(at_ease_, 0) == at_ease_.end(); }

  // Takes out of the correction whatever would move the centre of a part in flight.
  void balance(std::span<Vec3> correction) const;

 private:
  template <class Value>
  Points means(const Value& value) const;

  const Cloth& cloth_;
  std::vector<int> part_of_;
  std::vector<double> masses_;  // these are by part
  Points velocities_;
  std::vector<uint8_t> flying_, at_ease_;
};

}  // namespace muslin
