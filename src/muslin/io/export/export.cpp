#include "muslin/io/export/export.hpp"

#include <numeric>

#include "muslin/mesh/repair.hpp"

namespace muslin {

Exported Exported::cloth_of(const Trajectory& run) { return {"cloth", authored_cloth(run), run.cloth}; }

std::vector<Exported> Exported::all_of(const Trajectory& run) {
  std::vector<Exported> all{cloth_of(run)};
  if (run.collider_triangles.empty()) return all;
  Authored collider{std::vector<int>(run.collider[0].size()), run.collider_triangles, {}};
  std::iota(collider.sources.begin(), collider.sources.end(), 0);
  all.push_back({"collider", std::move(collider),
                 std::span(run.collider).first(std::min(run.collider.size(), run.cloth.size()))});
  return all;
}

Frame Exported::at(size_t frame) const {
  const Frame& simulated = frames[std::min(frame, frames.size() - 1)];
  Frame points;
  points.reserve(topology.sources.size());
  for (const int source : topology.sources) points.push_back(simulated[source]);
  return points;
}

}  // namespace muslin
