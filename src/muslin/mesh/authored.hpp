#pragma once

#include "muslin/mesh/mesh.hpp"

namespace muslin {

// UVs with faces of their own, so that a seam can run through a vertex.
struct UvMap {
  std::vector<Vec2> points;
  Triangles triangles;  // one for each of the mesh's, or none if it has no UVs
};

using CornerUvs = std::array<Vec2, 3>;

// A cloth as its file had it, before it was welded and mended for simulation. Exports write it so.
struct Authored {
  std::vector<int> sources;  // for each of the file's vertices, the simulated one that stands for it
  Triangles triangles;       // of the file's vertices
  UvMap uv;
};

}  // namespace muslin
