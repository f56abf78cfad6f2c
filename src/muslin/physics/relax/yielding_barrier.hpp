#pragma once

#include <atomic>
#include <thread>

namespace muslin {

// A barrier that is met hundreds of times in a step. OpenMP's own spins for a whole time slice, which on a busy machine
// keeps the awaited thread off the core.
class YieldingBarrier {
 public:
  void wait(size_t team) {
    const size_t all_arrived = (arrivals_.fetch_add(1) / team + 1) * team;
    for (int spins = 0; arrivals_.load() < all_arrived; ++spins) {
      if (spins > kSpinsBeforeYielding) std::this_thread::yield();
    }
  }

 private:
  static constexpr int kSpinsBeforeYielding = 4000;  // a few microseconds

  alignas(64) std::atomic<size_t> arrivals_ = 0;
};

}  // namespace muslin
