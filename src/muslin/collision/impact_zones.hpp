#pragma once

#include "muslin/collision/pair.hpp"

namespace muslin {

// Groups of vertices that each move as one, without turning, so that nothing within a group can collide. A group of
// cloth takes its members' mean move; one that holds collider vertices takes the mean of theirs, or stays put
// if one of them does.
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
    Vec3 move;                 // the mean over the members of the highest rank
    int leaders;               // how many those are
    int rank;                  // 0 for cloth, 1 for a collider that moves, 2 for one that stands
    bool grown = false;
  };

  std::span<const Vec3> start_;
  std::vector<int> zone_of_;
  std::vector<Zone> zones_;
};

}  // namespace muslin
