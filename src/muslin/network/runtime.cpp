#include "muslin/network/runtime.hpp"

#include <ATen/Parallel.h>
#include <malloc.h>
#include <omp.h>

#include <mutex>

namespace muslin {
namespace {

// By default glibc hands large freed blocks back to the kernel, and the next layer pays to fault them in again.
void keep_freed_memory() {
  mallopt(M_MMAP_MAX, 65536);           // the default
  mallopt(M_MMAP_THRESHOLD, 32 << 20);  // the most that it accepts
  mallopt(M_TRIM_THRESHOLD, 256 << 20);
  mallopt(M_TOP_PAD, 64 << 20);  // the size of a worker thread's heap, which is otherwise unmapped whenever it empties
}

}  // namespace

void set_network_threads(int count) {
  at::get_num_threads();  // triggers the reset, if it is still to come
  omp_set_num_threads(count);
}

void prepare_thread() {
  static std::once_flag once;
  std::call_once(once, keep_freed_memory);
  set_network_threads(omp_get_max_threads());
}

HeapKeeper::HeapKeeper() {
  prepare_thread();
  mallopt(M_MMAP_MAX, 0);
  mallopt(M_TRIM_THRESHOLD, -1);
}

HeapKeeper::~HeapKeeper() {
  keep_freed_memory();
  malloc_trim(0);
}

}  // namespace muslin
