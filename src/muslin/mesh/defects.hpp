#pragma once

#include "muslin/mesh/mesh.hpp"

namespace muslin {

// Too thin to have a plane, whatever its size.
bool is_degenerate(std::span<const Vec3> points, const Triangle& triangle);

struct Defects {
  int border_edges = 0;
  int branching_edges = 0;  // with more than two faces
  int degenerate_faces = 0;
  int repeated_faces = 0;
  int repeated_vertices = 0;  // at the very place of another
  int loose_vertices = 0;
};

Defects find_defects(const Mesh& mesh);

}  // namespace muslin
