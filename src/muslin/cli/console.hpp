#pragma once

#include "muslin/mesh/error.hpp"
#include "muslin/simulation/run.hpp"

namespace muslin::cli {

// Writes to standard error every few seconds, with the time left.
Progress frame_progress();

void print_summary(const Run& run);

}  // namespace muslin::cli
