#pragma once

#include "muslin/collision/pair.hpp"

namespace muslin {

// Groups of vertices that each move as one, without turning, so that nothing within a group can collide. A group of
// cloth takes its members' mean move; one that holds collider vertices takes the shortest of theirs.
class ImpactZones {
 public:
  ImpactZones(std::span<const Vec3> start, std::span<const Vec3> end, int cloth_vertices);

  bool together(const Pair& pair) const;
  void merge(const Pair& pair);

  // Moves the groups that have grown since the last call, and returns their vertices.
  std::vector<int> move(std::span<Vec3> end);

 private:
  struct Zone {
    std::vector<int> members;  // empty for a lone vertex, and once merged into another
    Vec3 move;
    bool holds_collider;
    bool grown = false;
  };

  std::span<const Vec3> start_;
  std::vector<int> zone_of_;
  std::vector<Zone> zones_;
};

}  // namespace muslin
