#pragma once

namespace muslin {

// Like omp_set_num_threads, for the calling thread. A thread that calls LibTorch itself should use this instead,
// because LibTorch's first operator on each thread resets that thread's count.
void set_network_threads(int count);

// Called on every entry to the network: keeps the caller's OpenMP thread count, and has the C library keep freed
// memory.
void prepare_thread();

// While it lasts, the C library hands no memory back to the kernel. A large model's training step frees gigabytes,
// and the next would spend a tenth of its time faulting them in again.
class HeapKeeper {
 public:
  HeapKeeper();
  HeapKeeper(const HeapKeeper&) = delete;
  HeapKeeper& operator=(const HeapKeeper&) = delete;
  ~HeapKeeper();
};

}  // namespace muslin
