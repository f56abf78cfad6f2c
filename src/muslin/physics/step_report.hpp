#pragma once

#include "muslin/collision/guard.hpp"
#include "muslin/mesh/stopwatch.hpp"

namespace muslin {

struct StepReport {
  StageTimes stage_ms;
  GuardReport guard;
  int contacts = 0;
  int newton_iterations = 0;
  bool converged = true;  // if not, the state is still clean, but short of the step's solution
};

}  // namespace muslin
