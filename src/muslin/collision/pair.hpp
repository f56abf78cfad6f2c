#pragma once

#include <cstdint>

#include "muslin/mesh/mesh.hpp"

namespace muslin {

enum class PairKind : uint8_t { vertex_face, edge_edge };

// Two primitives that may touch: a vertex and then a face's corners, or the ends of one edge and then of another.
struct Pair {
  PairKind kind;
  std::array<int, 4> vertices;

  bool operator==(const Pair&) const = default;
};

// How many of a pair's four vertices belong to its first primitive.
constexpr int first_size(PairKind kind) { return kind == PairKind::vertex_face ? 1 : 2; }

using Corners = std::array<Vec3, 4>;

inline Corners corners_of(const std::array<int, 4>& vertices, std::span<const Vec3> x) {
  return {x[vertices[0]], x[vertices[1]], x[vertices[2]], x[vertices[3]]};
}

}  // namespace muslin
