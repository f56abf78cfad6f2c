#pragma once

#include "muslin/mesh/random.hpp"

namespace muslin {

// A prop of any kind that stands on y = 0, centred over the origin. It is 0.5 to 1 m across its largest extent and at
// least 15 cm tall. Its parts may cross each other, as those of real props do.
Mesh random_prop(Random& random);

// A table with a ball and a pear on it, standing on y = 0.
Mesh still_life();

}  // namespace muslin
