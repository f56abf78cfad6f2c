#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <functional>
#include <numeric>
#include <vector>

// Loops that give the same bits on any number of threads: work is cut into runs of `grain` items, whatever the
// thread count, and the runs' results are joined in order. The first exception is thrown again to the caller.
namespace muslin {

// Calls work(rank, team) once on each of at most `most` threads, all at the same time. The team is smaller than
// OpenMP's while other programs keep the cores busy.
void on_team(size_t most, const std::function<void(size_t rank, size_t team)>& work);

// job(item), for long jobs, on all of OpenMP's threads. A failure cancels the jobs that have not begun.
void parallel_jobs(size_t count, const std::function<void(size_t item)>& job);

inline size_t run_count(size_t count, size_t grain) { return (count + grain - 1) / grain; }

// Where the part begins and ends that one of several takes, of `count` items in order.
inline std::pair<size_t, size_t> share_of(size_t count, size_t rank, size_t team) {
  return {rank * count / team, (rank + 1) * count / team};
}

// body(run, begin, end)
template <class Body>
void parallel_runs(size_t count, size_t grain, const Body& body) {
  const size_t runs = run_count(count, grain);
  std::atomic<size_t> next = 0;
  const auto take_runs = [&](size_t, size_t) {
    for (size_t run = next++; run < runs; run = next++) body(run, run * grain, std::min(count, (run + 1) * grain));
  };
  on_team(runs, std::cref(take_runs));
}

// body(item)
template <class Body>
void parallel_for(size_t count, size_t grain, const Body& body) {
  parallel_runs(count, grain, [&](size_t, size_t begin, size_t end) {
    for (size_t item = begin; item < end; ++item) body(item);
  });
}

// The sum of term(item).
template <class Term>
double parallel_sum(size_t count, size_t grain, const Term& term) {
  std::vector<double> sums(run_count(count, grain));
  parallel_runs(count, grain, [&](size_t run, size_t begin, size_t end) {
    double sum = 0;
    for (size_t item = begin; item < end; ++item) sum += term(item);
    sums[run] = sum;
  });
  return std::accumulate(sums.begin(), sums.end(), 0.0);
}

// All that emit(item, list) appends to the list, in the items' order.
template <class T, class Emit>
std::vector<T> parallel_collect(size_t count, size_t grain, const Emit& emit) {
  std::vector<std::vector<T>> lists(run_count(count, grain));
  parallel_runs(count, grain, [&](size_t run, size_t begin, size_t end) {
    std::vector<T> list;  // local, since neighbouring lists' headers share a cache line
    for (size_t item = begin; item < end; ++item) emit(item, list);
    lists[run] = std::move(list);
  });
  size_t total = 0;
  for (const auto& list : lists) total += list.size();
  std::vector<T> all;
  all.reserve(total);
  for (const auto& list : lists) all.append_range(list);
  return all;
}

}  // namespace muslin
