#include "muslin/io/export/export.hpp"

#include <numeric>

#include "muslin/mesh/repair.hpp"

namespace muslin {

Exported Exported::cloth_of(const Trajectory& run) { return {"cloth", authored_cloth(run), run.cloth}; }

std::vector<Exported> Exported::all_of(const Trajectory& run) {
  std::vector<Exported> all{cloth_of(run)};
  if (run.collider_triangles.empty()) return all;
  Authored collider{std::vector<int>(run.collider.vertices()), run.collider_triangles, {}};
  std::ranges::iota(collider.sources, 0);
  all.push_back({"collider", std::move(collider), run.collider.slice(0, run.cloth.size())});
  return all;
}

Frame Exported::at(size_t frame) const {
  const Frame simulated = frames.held_at(frame);
  Frame points;
  points.reserve(topology.sources.size());
  for (const int source : topology.sources) points.push_back(simulated[source]);
  return points;
}

}  // namespace muslin
