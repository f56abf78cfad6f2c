#include "muslin/collision/impact_zones.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

namespace muslin {

ImpactZones::ImpactZones(std::span<const Vec3> start, std::span<const Vec3> end, int cloth_vertices) : start_(start) {
  for (int v = 0; v < static_cast<int>(start.size()); ++v) {
    zone_of_.push_back(v);
    zones_.push_back({{}, end[v] - start[v], 1, v < cloth_vertices ? 0 : end[v] != start[v] ? 1 : 2});
  }
}

bool ImpactZones::together(const Pair& pair) const {
  return std::all_of(pair.vertices.begin(), pair.vertices.end(),
                     [&](int v) { return zone_of_[v] == zone_of_[pair.vertices[0]]; });
}

void ImpactZones::merge(const Pair& pair) {
  for (const int v : pair.vertices) {
    if (zones_[zone_of_[v]].members.empty()) zones_[v].members = {v};
  }
  for (const int v : pair.vertices) {
    int large = zone_of_[pair.vertices[0]];
    int small = zone_of_[v];
    if (large == small) continue;
    if (zones_[large].members.size() < zones_[small].members.size()) std::swap(large, small);
    Zone& kept = zones_[large];
    Zone& gone = zones_[small];

    if (gone.rank > kept.rank) {
      std::tie(kept.move, kept.leaders, kept.rank) = std::tie(gone.move, gone.leaders, gone.rank);
    } else if (gone.rank == kept.rank) {
      kept.leaders += gone.leaders;
      kept.move += (gone.move - kept.move) * gone.leaders / kept.leaders;
    }
    kept.grown = true;
    for (const int member : gone.members) zone_of_[member] = large;
    kept.members.append_range(gone.members);
    gone.members = {};
  }
}

std::vector<int> ImpactZones::move(std::span<Vec3> end) {
  std::vector<int> moved;
  for (Zone& zone : zones_) {
    if (!std::exchange(zone.grown, false)) continue;
    for (const int v : zone.members) end[v] = start_[v] + zone.move;
    moved.append_range(zone.members);
  }
  return moved;
}

}  // namespace muslin
