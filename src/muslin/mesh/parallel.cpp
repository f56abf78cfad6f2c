#include "muslin/mesh/parallel.hpp"

#include <omp.h>

#include <chrono>
#include <exception>

namespace muslin {
namespace {

using Clock = std::chrono::steady_clock;

// OpenMP's threads spin while they wait. When two share a core, each short loop therefore costs whole time slices, and
// a step runs sixty times slower than on one thread. Threads that keep starting late show it, and the team is halved
// for long enough that finding out again costs little.
class Crowding {
 public:
  int team(Clock::time_point now) {
    if (now > until_) halvings_ = 0;
    return std::max(1, omp_get_max_threads() >> halvings_);
  }

  void observe(Clock::time_point start, Clock::duration lateness) {
    const Clock::time_point now = Clock::now();
    const bool is_late = lateness > kLate && 4 * lateness > now - start;
    strikes_ = std::max(0, strikes_ + (is_late ? kStrike : -1));
    if (strikes_ <= 2 * kStrike) return;
    strikes_ = 0;
    ++halvings_;
    until_ = now + kRestPerLateness * std::min<Clock::duration>(lateness, kLongestSlice);
  }

 private:
  static constexpr std::chrono::microseconds kLate{1000};
  static constexpr int kStrike = 4;  // one late start may only be a sleeping thread's; this many on time forgive it
  static constexpr std::chrono::milliseconds kLongestSlice{20};
  static constexpr int kRestPerLateness = 100;

  int halvings_ = 0, strikes_ = 0;
  Clock::time_point until_;
};

// An exception must not leave a parallel region.
class FirstFailure {
 public:
  template <class Work>
  void attempt(const Work& work) {
    try {
      work();
    } catch (...) {
      if (!happened.exchange(true)) failure_ = std::current_exception();
    }
  }

  void rethrow() const {
    if (failure_) std::rethrow_exception(failure_);
  }

  std::atomic<bool> happened = false;

 private:
  std::exception_ptr failure_;
};

}  // namespace

void on_team(size_t most, const std::function<void(size_t, size_t)>& work) {
  if (most <= 1 || omp_in_parallel() != 0) return work(0, 1);
  thread_local Crowding crowding;
  const Clock::time_point start = Clock::now();
  // OpenMP ends the threads that a smaller team leaves out, so those with nothing to do come along.
  const int threads = crowding.team(start);
  if (threads == 1) return work(0, 1);

  FirstFailure failure;
  Clock::rep lateness = 0;
#pragma omp parallel num_threads(threads) reduction(max : lateness)
  {
    lateness = (Clock::now() - start).count();
    const size_t rank = omp_get_thread_num(), team = std::min<size_t>(most, omp_get_num_threads());
    if (rank < team) failure.attempt([&] { work(rank, team); });
  }
  crowding.observe(start, Clock::duration(lateness));
  failure.rethrow();
}

void parallel_jobs(size_t count, const std::function<void(size_t)>& job) {
  if (count == 1) return job(0);
  FirstFailure failure;
#pragma omp parallel for schedule(dynamic)
  for (size_t item = 0; item < count; ++item) {
    if (!failure.happened) failure.attempt([&] { job(item); });
  }
  failure.rethrow();
}

}  // namespace muslin
