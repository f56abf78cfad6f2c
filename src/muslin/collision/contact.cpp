#include "muslin/collision/contact.hpp"

#include <algorithm>

namespace muslin {

void keep_earliest(std::vector<Hit>& hits, int cloth_vertices) {
  if (hits.empty()) return;
  std::vector<double> earliest(cloth_vertices, 1);
  for (const Hit& hit : hits) {
    for (const int v : hit.pair.vertices) {
      if (v < cloth_vertices) earliest[v] = std::min(earliest[v], hit.impact.time);
    }
  }
  std::erase_if(hits, [&](const Hit& hit) {
    return std::none_of(hit.pair.vertices.begin(), hit.pair.vertices.end(),
                        [&](int v) { return v < cloth_vertices && hit.impact.time <= earliest[v]; });
  });
}

}  // namespace muslin
