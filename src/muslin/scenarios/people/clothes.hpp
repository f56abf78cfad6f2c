#pragma once

#include "muslin/scenarios/people/mannequin.hpp"

// Garments of varied cut and about this many vertices, clear of the mannequin in its first pose, at its own height.
namespace muslin {

constexpr int kFewestGarmentVertices = 500;  // fewer cannot go round an arm

Mesh t_shirt(const Mannequin& body, int vertices, Random& random);
Mesh skirt(const Mannequin& body, int vertices, Random& random);

}  // namespace muslin
