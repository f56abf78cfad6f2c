#pragma once

#include "muslin/mesh/error.hpp"
#include "muslin/simulation/run.hpp"

namespace muslin::cli {

// Writes to standard error every few seconds, with the time left.
class Pacer {
 public:
  void operator()(const std::string& stage, double share_done);

 private:
  Stopwatch watch_;
  double spent_ = 0, told_ = 0;  // ms
};

// Once a run has a frame, Ctrl-C ends it with the frames that it has.
Progress frame_progress();

void print_notice(const std::string& notice);

void print_summary(const Run& run);

}  // namespace muslin::cli
