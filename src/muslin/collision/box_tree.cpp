#include "muslin/collision/box_tree.hpp"

#include <algorithm>
#include <limits>

#include "muslin/mesh/parallel.hpp"

namespace muslin {
namespace {

using Row = Eigen::Map<Eigen::Array<float, kTreeWidth, 1>, Eigen::Aligned64>;
constexpr float kFar = std::numeric_limits<float>::max();

struct Placed {
  Vec3 centre;
  int primitive;
};

// Orders the items so that every aligned run of 16, 256, ... is compact, by halving across the longest side.
void group(std::span<Placed> items) {
  if (items.size() <= kTreeWidth) return;
  size_t unit = kTreeWidth;
  while (unit * kTreeWidth < items.size()) unit *= kTreeWidth;
  const size_t split = run_count(items.size(), unit) / 2 * unit;

  Eigen::AlignedBox3d box;
  for (const Placed& item : items) box.extend(item.centre);
  int axis = 0;
  box.sizes().maxCoeff(&axis);
  std::nth_element(items.begin(), items.begin() + static_cast<std::ptrdiff_t>(split), items.end(),
                   [axis](const Placed& a, const Placed& b) { return a.centre[axis] < b.centre[axis]; });
  group(items.first(split));
  group(items.subspan(split));
}

std::vector<BoxNode> level_over(size_t children) {
  std::vector<BoxNode> nodes(run_count(children, kTreeWidth));
  for (size_t k = 0; k < nodes.size(); ++k) {
    for (int time = 0; time < 2; ++time) {
      for (int axis = 0; axis < 3; ++axis) {
        Row(nodes[k].low[time][axis]).setConstant(kFar);
        Row(nodes[k].high[time][axis]).setConstant(-kFar);
      }
    }
    nodes[k].used = (1U << std::min<size_t>(kTreeWidth, children - k * kTreeWidth)) - 1;
  }
  return nodes;
}

template <int N>
void refit_leaf(Leaf<N>& leaf, BoxNode& node, std::span<const Sweep> sweeps, std::span<const uint8_t> marked) {
  uint32_t marks = 0;
  for (int corner = 0; corner < N; ++corner) {
    for (int place = 0; place < kTreeWidth; ++place) marks |= uint32_t{marked[leaf.vertex[corner][place]]} << place;
  }
  node.marked = marks & node.used;
  if (marks == 0) return;

  for (int corner = 0; corner < N; ++corner) {
    for (int place = 0; place < kTreeWidth; ++place) {
      const Sweep sweep = sweeps[leaf.vertex[corner][place]];
      for (int time = 0; time < 2; ++time) {
        for (int axis = 0; axis < 3; ++axis) leaf.at[time][corner][axis][place] = sweep[time][axis];
      }
    }
  }
  for (int time = 0; time < 2; ++time) {
    for (int axis = 0; axis < 3; ++axis) {
      const auto corner = [&](int i) { return Row(leaf.at[time][std::min(i, N - 1)][axis]); };
      Row(node.low[time][axis]) = corner(0).min(corner(1)).min(corner(2));
      Row(node.high[time][axis]) = corner(0).max(corner(1)).max(corner(2));
    }
  }
}

void refit_parent(BoxNode& parent, std::span<BoxNode> children) {
  parent.marked = 0;
  for (size_t i = 0; i < children.size(); ++i) {
    if (children[i].marked == 0) continue;
    parent.marked |= 1U << i;
    for (int time = 0; time < 2; ++time) {
      for (int axis = 0; axis < 3; ++axis) {
        parent.low[time][axis][i] = Row(children[i].low[time][axis]).minCoeff();
        parent.high[time][axis][i] = Row(children[i].high[time][axis]).maxCoeff();
      }
    }
  }
}

}  // namespace

template <int N>
BoxTree<N>::BoxTree(std::vector<std::array<int, N>> primitives, std::span<const Vec3> shape) {
  if (primitives.empty()) return;
  std::vector<Placed> order;
  for (size_t i = 0; i < primitives.size(); ++i) {
    Vec3 centre = Vec3::Zero();
    for (const int vertex : primitives[i]) centre += shape[vertex];
    order.push_back({centre, static_cast<int>(i)});
  }
  group(order);

  leaves.resize(run_count(order.size(), kTreeWidth));
  for (size_t i = 0; i < leaves.size() * kTreeWidth; ++i) {
    const auto& primitive = primitives[order[std::min(i, order.size() - 1)].primitive];
    for (int corner = 0; corner < N; ++corner)
      leaves[i / kTreeWidth].vertex[corner][i % kTreeWidth] = primitive[corner];
  }
  levels.push_back(level_over(order.size()));
  while (levels.back().size() > 1) levels.push_back(level_over(levels.back().size()));
  levels.push_back(level_over(1));
}

template <int N>
void BoxTree<N>::refit(std::span<const Sweep> sweeps, std::span<const uint8_t> marked) {
  for (size_t level = 1; level < levels.size(); ++level) {
    const std::span<BoxNode> below = levels[level - 1];
    parallel_for(levels[level].size(), 4, [&](size_t k) {
      const size_t first = k * kTreeWidth;
      const size_t count = std::min<size_t>(kTreeWidth, below.size() - first);
      if (level == 1) {
        for (size_t i = first; i < first + count; ++i) refit_leaf(leaves[i], below[i], sweeps, marked);
      }
      refit_parent(levels[level][k], below.subspan(first, count));
    });
  }
}

template struct BoxTree<1>;
template struct BoxTree<2>;
template struct BoxTree<3>;

}  // namespace muslin
