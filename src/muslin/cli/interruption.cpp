#include "muslin/cli/interruption.hpp"

#include <atomic>
#include <csignal>
#include <ctime>

namespace muslin::cli {
namespace {

std::atomic<int> deferred_signal = 0;
std::atomic<time_t> deferred_at = 0;

void defer(int signal) {
  // `timeout` and job schedulers signal a process and then its group, which is one request and not two.
  if (deferred_signal.exchange(signal) == 0) deferred_at = std::time(nullptr);
  if (std::time(nullptr) - deferred_at > 1) finish_interruption();
}

}  // namespace

void defer_interruptions() {
  for (const int signal : {SIGINT, SIGTERM}) std::signal(signal, defer);
}

bool is_interrupted() { return deferred_signal != 0; }

void finish_interruption() {
  if (!is_interrupted()) return;
  std::signal(deferred_signal, SIG_DFL);
  std::raise(deferred_signal);
}

}  // namespace muslin::cli
