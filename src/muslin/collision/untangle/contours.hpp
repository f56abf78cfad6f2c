#pragma once

#include "muslin/collision/broad_phase.hpp"

namespace muslin {

// Parts cloth that crosses itself by shortening the curves along which it does, after Volino and Magnenat-Thalmann's
// intersection contour minimisation. Returns whether none is left.
bool shrink_contours(const Surfaces& surfaces, BroadPhase& broad_phase, Points& x);

}  // namespace muslin
