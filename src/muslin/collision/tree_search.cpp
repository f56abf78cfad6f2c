#include "muslin/collision/tree_search.hpp"

#include <bit>
#include <utility>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "muslin/collision/tree_search.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "muslin/mesh/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace muslin::HWY_NAMESPACE {
namespace {

struct Box {
  float low[2][3], high[2][3];
};

HWY_INLINE Box child_box(const BoxNode& node, size_t child, float margin) {
  Box box;
  for (int time = 0; time < 2; ++time) {
    for (int axis = 0; axis < 3; ++axis) {
      box.low[time][axis] = node.low[time][axis][child] - margin;
      box.high[time][axis] = node.high[time][axis][child] + margin;
    }
  }
  return box;
}

// A bit for each child of the node that may meet the box.
HWY_INLINE uint32_t meeting(const Box& box, const BoxNode& node) {
  uint32_t apart = 0;
  for (size_t lane = 0; lane < kTreeWidth; lane += kLanes) {
    Floats widest = splat(0);
    for (int axis = 0; axis < 3; ++axis) {
      const Floats above = hn::Min(load(node.low[0][axis] + lane) - splat(box.high[0][axis]),
                                   load(node.low[1][axis] + lane) - splat(box.high[1][axis]));
      const Floats below = hn::Min(splat(box.low[0][axis]) - load(node.high[0][axis] + lane),
                                   splat(box.low[1][axis]) - load(node.high[1][axis] + lane));
      widest = hn::Max(widest, hn::Max(above, below));
    }
    apart |= bits(widest > splat(0)) << lane;
  }
  return node.used & ~apart;
}

template <int A, int B>
HWY_INLINE uint32_t sharing_a_vertex(const Leaf<A>& a, int place, const Leaf<B>& b) {
  uint32_t sharing = 0;
  for (size_t lane = 0; lane < kTreeWidth; lane += kLanes) {
    auto same = hn::FirstN(kInts, 0);
    for (int i = 0; i < A; ++i) {
      for (int j = 0; j < B; ++j) {
        same = hn::Or(same, hn::Set(kInts, a.vertex[i][place]) == hn::Load(kInts, b.vertex[j] + lane));
      }
    }
    sharing |= bits(hn::RebindMask(kFloats, same)) << lane;
  }
  return sharing;
}

HWY_INLINE Floats nearest_fraction(const Vectors& point, const Vectors& along) {
  return clamp_to_unit(dot(point, along) / (dot(along, along) + splat(kTiny)));
}

// A direction from primitive b to a that is likely to part them. It need not be exact: any direction gives a proof.
template <int A, int B>
HWY_INLINE Vectors parting_direction(const Vectors (&a)[A], const Vectors (&b)[B]) {
  const Vectors across = a[0] - b[0];
  if constexpr (A == 2 && B == 2) {
    const Vectors u = a[1] - a[0];
    const Vectors v = b[1] - b[0];
    const Vectors normal = cross(u, v);
    const Floats first = clamp_to_unit(dot(cross(v, across), normal) / (dot(normal, normal) + splat(kTiny)));
    const Vectors from_b = across - v * nearest_fraction(across + u * first, v);
    return from_b + u * nearest_fraction(from_b * splat(-1), u);
  } else {
    const Vectors normal = cross(b[1] - b[0], b[2] - b[0]);
    Vectors nearest = across;
    Floats inside = splat(1);
    for (int from = 0; from < 3; ++from) {
      const Vectors along = b[(from + 1) % 3] - b[from];
      const Vectors point = a[0] - b[from];
      const Vectors offset = point - along * nearest_fraction(point, along);
      nearest = select(dot(offset, offset) < dot(nearest, nearest), offset, nearest);
      inside = hn::Min(inside, dot(cross(along, point), normal));
    }
    return select(inside > splat(0), normal * hn::CopySign(splat(1), dot(across, normal)), nearest);
  }
}

// A bit for each primitive of b that one slab, as wide as the margin, keeps from a's at both ends of the move.
template <int A, int B>
HWY_INLINE uint32_t parted(const Leaf<A>& a, int place, const Leaf<B>& b, uint32_t wanted, float margin) {
  uint32_t apart = 0;
  for (size_t lane = 0; lane < kTreeWidth; lane += kLanes) {
    if (kLanes < kTreeWidth && ((wanted >> lane) & ((1U << kLanes) - 1)) == 0) continue;
    Vectors ours[2][A];
    Vectors theirs[2][B];
    for (int time = 0; time < 2; ++time) {
      for (int i = 0; i < A; ++i) {
        const auto& at = a.at[time][i];
        ours[time][i] = {splat(at[0][place]), splat(at[1][place]), splat(at[2][place])};
      }
      for (int j = 0; j < B; ++j) {
        const auto& at = b.at[time][j];
        theirs[time][j] = {load(at[0] + lane), load(at[1] + lane), load(at[2] + lane)};
      }
    }
    const Vectors direction = parting_direction(ours[0], theirs[0]);
    const Floats needed = splat(margin) * hn::Sqrt(dot(direction, direction) + splat(kTiny));
    auto clear = hn::FirstN(kFloats, kLanes);
    for (int time = 0; time < 2; ++time) {
      for (int i = 0; i < A; ++i) {
        for (int j = 0; j < B; ++j) clear = hn::And(clear, dot(direction, ours[time][i] - theirs[time][j]) > needed);
      }
    }
    apart |= bits(clear) << lane;
  }
  return apart;
}

template <int A, int B, class Found>
class LeafSearch {
 public:
  LeafSearch(const BoxTree<A>& ours, size_t leaf, const BoxTree<B>& theirs, Search search, std::vector<Found>& found)
      : leaf_(ours.leaves[leaf]),
        boxes_(ours.levels[0][leaf]),
        bound_(child_box(ours.levels[1][leaf / kTreeWidth], leaf % kTreeWidth, search.margin)),
        theirs_(theirs),
        search_(search),
        index_(leaf),
        one_tree_(static_cast<const void*>(&ours) == &theirs),
        found_(found) {}

  void run() const {
    if (!theirs_.levels.empty()) descend(theirs_.levels.size() - 1, 0);
  }

 private:
  void descend(size_t level, size_t index) const {
    const BoxNode& node = theirs_.levels[level][index];
    const uint32_t wanted = search_.marked_only && boxes_.marked == 0 ? node.marked : node.used;
    if (wanted == 0) return;
    for (uint32_t rest = wanted & meeting(bound_, node); rest != 0; rest &= rest - 1) {
      const int child = std::countr_zero(rest);
      const size_t below = index * kTreeWidth + child;
      if (level > 1) {
        descend(level - 1, below);
      } else if (!one_tree_ || below >= index_) {
        match(below, child_box(node, child, search_.margin));
      }
    }
  }

  void match(size_t index, const Box& their_bound) const {
    const Leaf<B>& leaf = theirs_.leaves[index];
    const BoxNode& boxes = theirs_.levels[0][index];
    // Each test has a loop of its own, free of branches, so that the processor overlaps the primitives' work.
    std::array<uint32_t, kTreeWidth> near;
    uint32_t places = meeting(their_bound, boxes_);
    if (search_.marked_only && boxes.marked == 0) places &= boxes_.marked;
    const auto narrow = [&](const auto& still_near) {
      for (uint32_t rest = std::exchange(places, 0); rest != 0; rest &= rest - 1) {
        const int place = std::countr_zero(rest);
        near[place] = still_near(place);
        places |= uint32_t{near[place] != 0} << place;
      }
    };
    const uint32_t wanted = search_.marked_only ? boxes_.marked : boxes_.used;
    const bool same_leaf = one_tree_ && index == index_;
    narrow([&](int place) {
      const uint32_t allowed =
          (((wanted >> place) & 1) != 0 ? boxes.used : boxes.marked) & (same_leaf ? ~1U << place : ~0U);
      return allowed & meeting(child_box(boxes_, place, search_.margin), boxes) & ~sharing_a_vertex(leaf_, place, leaf);
    });
    narrow([&](int place) { return near[place] & ~parted(leaf_, place, leaf, near[place], search_.margin); });
    for (; places != 0; places &= places - 1) {
      const int place = std::countr_zero(places);
      for (uint32_t rest = near[place]; rest != 0; rest &= rest - 1) emit(place, leaf, std::countr_zero(rest));
    }
  }

  void emit(int place, const Leaf<B>& leaf, int their_place) const {
    const auto ours = [&](int corner) { return leaf_.vertex[corner][place]; };
    const auto theirs = [&](int corner) { return leaf.vertex[corner][their_place]; };
    if constexpr (A == 1) {
      found_.push_back({PairKind::vertex_face, {ours(0), theirs(0), theirs(1), theirs(2)}});
    } else if constexpr (B == 2) {
      found_.push_back({PairKind::edge_edge, {ours(0), ours(1), theirs(0), theirs(1)}});
    } else {
      found_.push_back({{ours(0), ours(1)}, {theirs(0), theirs(1), theirs(2)}});
    }
  }

  const Leaf<A>& leaf_;
  const BoxNode& boxes_;
  Box bound_;
  const BoxTree<B>& theirs_;
  Search search_;
  size_t index_;
  bool one_tree_;
  std::vector<Found>& found_;
};

}  // namespace

void vertex_faces(const BoxTree<1>& a, size_t leaf, const BoxTree<3>& b, Search search, std::vector<Pair>& found) {
  LeafSearch(a, leaf, b, search, found).run();
}

void edge_edges(const BoxTree<2>& a, size_t leaf, const BoxTree<2>& b, Search search, std::vector<Pair>& found) {
  LeafSearch(a, leaf, b, search, found).run();
}

void edge_faces(const BoxTree<2>& a, size_t leaf, const BoxTree<3>& b, Search search, std::vector<EdgeFace>& found) {
  LeafSearch(a, leaf, b, search, found).run();
}

}  // namespace muslin::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace muslin {

HWY_EXPORT(vertex_faces);
HWY_EXPORT(edge_edges);
HWY_EXPORT(edge_faces);

void search_leaf(const BoxTree<1>& vertices, size_t leaf, const BoxTree<3>& faces, Search search,
                 std::vector<Pair>& found) {
  HWY_DYNAMIC_DISPATCH(vertex_faces)(vertices, leaf, faces, search, found);
}

void search_leaf(const BoxTree<2>& edges, size_t leaf, const BoxTree<2>& others, Search search,
                 std::vector<Pair>& found) {
  HWY_DYNAMIC_DISPATCH(edge_edges)(edges, leaf, others, search, found);
}

void search_leaf(const BoxTree<2>& edges, size_t leaf, const BoxTree<3>& faces, Search search,
                 std::vector<EdgeFace>& found) {
  HWY_DYNAMIC_DISPATCH(edge_faces)(edges, leaf, faces, search, found);
}

}  // namespace muslin
#endif
