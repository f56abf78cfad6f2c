#pragma once

#include "muslin/scenarios/people/mannequin.hpp"

namespace muslin {

struct Outfit {
  Build build;
  Mesh garment;
  std::vector<int> waistband{};  // vertices to attach to the body
};

// Puts a garment of any size and unit, upright and facing +z, on a figure of this build. It hangs from the neck or from
// the waist, and the figure's arms are spread to suit its sleeves. It may still cross the body a little.
Outfit fitted(const Mesh& garment, const Build& build);

}  // namespace muslin
