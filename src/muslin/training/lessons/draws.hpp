#pragma once

#include "muslin/mesh/random.hpp"

namespace muslin {

// All of training's random state is the seed and a place in the schedule. So a resumed run draws what an unbroken one
// would, and so does a run that is shared among processes.
inline Random draws_for_sample(int seed, int step, int sample) { return Random(seed, (uint64_t(step) << 32) + sample); }
inline Random draws_for_rollout(int seed, int round, int rollout) { return draws_for_sample(~seed, round, rollout); }

}  // namespace muslin
