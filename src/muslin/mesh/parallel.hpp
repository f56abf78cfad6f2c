#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <exception>
#include <numeric>
#include <vector>

// Loops that give the same bits on any number of threads: work is cut into runs of `grain` items, whatever the
// thread count, and the runs' results are joined in order. Only a job may throw.
namespace muslin {

inline size_t run_count(size_t count, size_t grain) { return (count + grain - 1) / grain; }

// body(run, begin, end)
template <class Body>
void parallel_runs(size_t count, size_t grain, const Body& body) {
  const size_t runs = run_count(count, grain);
#pragma omp parallel for schedule(dynamic) if (runs > 1)
  for (size_t run = 0; run < runs; ++run) body(run, run * grain, std::min(count, (run + 1) * grain));
}

// body(item)
template <class Body>
void parallel_for(size_t count, size_t grain, const Body& body) {
  parallel_runs(count, grain, [&](size_t, size_t begin, size_t end) {
    for (size_t item = begin; item < end; ++item) body(item);
  });
}

// job(item), for long jobs that may throw. The first failure cancels the jobs that have not begun, and is rethrown.
template <class Job>
void parallel_jobs(size_t count, const Job& job) {
  std::atomic<bool> failed = false;
  std::exception_ptr failure;
  parallel_for(count, 1, [&](size_t item) {
    try {
      if (!failed) job(item);
    } catch (...) {
      if (!failed.exchange(true)) failure = std::current_exception();
    }
  });
  if (failure) std::rethrow_exception(failure);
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
  for (const auto& list : lists) all.insert(all.end(), list.begin(), list.end());
  return all;
}

}  // namespace muslin
