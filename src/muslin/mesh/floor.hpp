#pragma once

#include "muslin/mesh/mesh.hpp"

namespace muslin {

// A level square of two triangles, facing up.
Mesh floor_mesh(const Vec3& centre, double width);

}  // namespace muslin
