#pragma once

#include "muslin/mesh/trajectory.hpp"

namespace muslin {

// Makes a cloth as people export it fit to simulate. Within each piece, it welds seams, removes repeated faces, mends
// those with no area, and winds the rest alike. If that changes anything, or `uv` has faces, the scene keeps what it
// was as `authored`. Returns the places, among the scene's pins, of those that are left.
std::vector<int> repair_cloth(Trajectory& scene, UvMap uv = {});

// Joins the collider's vertices that are together in every pose.
void weld_collider(Trajectory& scene);

// The cloth as its file had it: `authored`, or else the same as the simulated one.
Authored authored_cloth(const Trajectory& run);

// The UVs at the corners of each simulated face; zero for one that has none.
std::vector<CornerUvs> corner_uvs(const Trajectory& run);

}  // namespace muslin
