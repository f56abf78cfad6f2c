#pragma once

#include "muslin/collision/contact.hpp"

namespace muslin {

// Marks the contacts that hold cloth between parts of the collider. Those that push are grouped by the cloth that they
// share, and a group is squeezed if the collider's pushes on it mostly cancel. `pushes` may be in any unit.
std::vector<uint8_t> squeezed(std::span<const Contact> contacts, std::span<const double> pushes, int cloth_vertices);

}  // namespace muslin
