#pragma once

#include <functional>
#include <optional>

#include "muslin/collision/surfaces.hpp"
#include "muslin/collision/tree_search.hpp"

namespace muslin {

// Finds the few pairs that need an exact test, among all five kinds of contact; the collider never meets itself.
// It keeps its trees current by itself and refits only what has moved. Results come in a repeatable order.
class BroadPhase {
 public:
  explicit BroadPhase(const Surfaces& surfaces);

  // Every pair that comes within `margin` on the straight way from `start` to `end`, and few others.
  std::vector<Pair> pairs(std::span<const Vec3> start, std::span<const Vec3> end, double margin);

  // The same, or nothing as soon as more than `most` are found.
  std::optional<std::vector<Pair>> pairs_up_to(size_t most, std::span<const Vec3> start, std::span<const Vec3> end,
                                               double margin);

  // The same, but a move that drags the cloth through itself everywhere, and so would pair everything with
  // everything, is first cut short in `end`.
  std::vector<Pair> pairs_without_flood(std::span<const Vec3> start, std::span<Vec3> end, double margin);

  // Those of pairs() that hold one of the listed vertices. No other vertex's path may have changed since the last call.
  std::vector<Pair> pairs_around(std::span<const int> vertices, std::span<const Vec3> start, std::span<const Vec3> end,
                                 double margin);

  // The same, whatever has changed.
  std::vector<Pair> pairs_holding(std::span<const int> vertices, std::span<const Vec3> start, std::span<const Vec3> end,
                                  double margin);

  // Shows `visit` every edge and face that touch, and few others, a handful at a time and from several threads, until
  // it returns false. They are the cloth's own, or else those between it and the collider.
  void visit_edge_faces(std::span<const Vec3> x, bool own, const std::function<bool(std::span<const EdgeFace>)>& visit);

 private:
  struct Trees {
    Trees(const Triangles& triangles, std::span<const Vec3> shape);
    void refit(std::span<const Sweep> sweeps, std::span<const uint8_t> marked, bool any_marked);

    BoxTree<1> vertices;
    BoxTree<2> edges;
    BoxTree<3> faces;
  };

  Sweep sweep(const Vec3& start, const Vec3& end) const;
  void follow(std::span<const Vec3> start, std::span<const Vec3> end);
  void refit();
  Search search(bool own, double margin, bool marked_only) const;
  std::vector<Pair> collect(double margin, bool marked_only, size_t enough = std::numeric_limits<size_t>::max()) const;

  int cloth_vertices_;
  Vec3 origin_;  // the trees hold float32 offsets from here, so a scene far from zero loses nothing
  Trees cloth_;
  Trees collider_;
  std::vector<Sweep> sweeps_;
  std::vector<uint8_t> marked_;
};

}  // namespace muslin
