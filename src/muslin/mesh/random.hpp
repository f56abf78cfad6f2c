#pragma once

#include <cmath>
#include <cstdint>
#include <random>

#include "muslin/mesh/mesh.hpp"

namespace muslin {

// Seeded draws. Take each in a statement or braced list of its own: C++ leaves the order of arguments open.
class Random {
 public:
  // Streams of one seed are independent, so that item N of a job does not depend on the items before it.
  explicit Random(uint64_t seed, uint64_t stream = 0) {
    std::seed_seq words{seed, seed >> 32, stream, stream >> 32};
    engine_.seed(words);
  }

  double uniform(double low, double high) { return std::uniform_real_distribution(low, high)(engine_); }
  double log_uniform(double low, double high) { return std::exp(uniform(std::log(low), std::log(high))); }
  int integer(int low, int high_inclusive) { return std::uniform_int_distribution(low, high_inclusive)(engine_); }
  bool chance(double probability) { return uniform(0, 1) < probability; }
  Vec3 in_cube(double half) { return Vec3{uniform(-half, half), uniform(-half, half), uniform(-half, half)}; }

  Vec3 normal() {
    std::normal_distribution<double> each;
    return Vec3{each(engine_), each(engine_), each(engine_)};
  }

  Vec3 direction() { return normal().normalized(); }

 private:
  std::mt19937_64 engine_;
};

}  // namespace muslin
