#pragma once

#include "muslin/mesh/random.hpp"

namespace muslin {

// The mesh turned about the vertical and stood on y = 0, centred over the origin. It is made 0.5 to 1 m across its
// largest extent and, unless it is flat, at least 15 cm tall.
Mesh as_prop(Mesh prop, Random& random);

// One of many kinds, placed so. Its parts may cross each other, as those of real props do.
Mesh random_prop(Random& random);

// A table with a ball and a pear on it, standing on y = 0.
Mesh still_life();

}  // namespace muslin
