#pragma once

#include "muslin/mesh/random.hpp"

namespace muslin {

enum class Tiling {
  kGrid,          // grid()'s own
  kMirroredGrid,  // with the other diagonals
  kIrregular,     // jittered vertices, joined along each cell's shorter diagonal
};

// A rectangle of about this many vertices in nearly square cells, placed and mapped as grid() is.
Mesh sheet(double width, double depth, int vertices, Tiling tiling, Random& random);

}  // namespace muslin
