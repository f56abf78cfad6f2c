#include "muslin/physics/elimination.hpp"

#include <Eigen/OrderingMethods>
#include <Eigen/SparseCore>
#include <utility>

namespace muslin {
namespace {

using Supernode = Elimination::Supernode;

// A child joins its parent if that stores few more zeros than this, since tiny panels waste the vector units.
constexpr int kZerosWorthMerging = 24;
constexpr double kJobsWanted = 16;

std::vector<int> minimum_degree_order(const BlockMatrix& pattern) {
  const std::vector<float> ones(pattern.columns.size(), 1);
  const Eigen::Map<const Eigen::SparseMatrix<float>> lower(pattern.rows(), pattern.rows(),
                                                           static_cast<Eigen::Index>(ones.size()),
                                                           pattern.offsets.data(), pattern.columns.data(), ones.data());
  Eigen::PermutationMatrix<Eigen::Dynamic, Eigen::Dynamic, int> order;
  const Eigen::SparseMatrix<float> copy = lower;
  Eigen::AMDOrdering<int>()(copy.selfadjointView<Eigen::Lower>(), order);
  return {order.indices().begin(), order.indices().end()};
}

std::vector<int> inverse(const std::vector<int>& order) {
  std::vector<int> places(order.size());
  for (size_t i = 0; i < order.size(); ++i) places[order[i]] = static_cast<int>(i);
  return places;
}

// Rows that are eliminated together, while they still go by the matrix's own numbers.
struct Group {
  std::vector<int> rows;   // empty once merged into the parent
  std::vector<int> below;  // in no order
  std::vector<int> children;
  int zeros = 0;
};

void absorb_children(std::vector<Group>& groups, Group& parent) {
  for (const int index : std::exchange(parent.children, {})) {
    Group& child = groups[index];
    const auto missing = static_cast<int>(parent.rows.size() + parent.below.size() - child.below.size());
    const int zeros = parent.zeros + child.zeros + missing * static_cast<int>(child.rows.size());
    const auto width = static_cast<int>(parent.rows.size() + child.rows.size());
    if (missing > 0 && zeros > kZerosWorthMerging + width * (width + static_cast<int>(parent.below.size())) / 12) {
      parent.children.push_back(index);
      continue;
    }
    parent.zeros = zeros;
    child.rows.append_range(parent.rows);
    parent.rows = std::move(child.rows);
    parent.children.append_range(child.children);
    child = {};
  }
}

// Eliminates symbolically. Group i starts as row i; the last group is an empty root above all the others.
std::vector<Group> group_rows(const BlockMatrix& pattern, const std::vector<int>& order) {
  const int count = pattern.rows();
  const std::vector<int> rank = inverse(order);
  std::vector<Edge> couplings;
  for (int row = 0; row < count; ++row) {
    for (int slot = pattern.offsets[row] + 1; slot < pattern.offsets[row + 1]; ++slot) {
      couplings.push_back({row, pattern.columns[slot]});
    }
  }
  const Adjacency graph(count, couplings);

  std::vector<Group> groups(count + 1);
  std::vector<int> seen_by(count, -1);
  std::vector<int> below;
  for (const int row : order) {
    Group& group = groups[row];
    int parent = count;
    below.clear();
    const auto reach = [&](std::span<const int> others) {
      for (const int other : others) {
        if (rank[other] <= rank[row] || std::exchange(seen_by[other], row) == row) continue;
        below.push_back(other);
        if (parent == count || rank[other] < rank[parent]) parent = other;
      }
    };
    reach(graph.of(row));
    for (const int child : group.children) reach(groups[child].below);
    group.rows = {row};
    group.below = below;
    absorb_children(groups, group);
    groups[parent].children.push_back(row);
  }
  return groups;
}

// The groups below the root, each straight after its descendants.
std::vector<int> children_first(const std::vector<Group>& groups) {
  std::vector<int> order;
  for (std::vector<int> stack = groups.back().children; !stack.empty();) {
    order.push_back(stack.back());
    stack.pop_back();
    stack.append_range(groups[order.back()].children);
  }
  std::reverse(order.begin(), order.end());
  return order;
}

int panel_row(const Supernode& node, int position) {
  if (position < node.first + node.width) return position - node.first;
  return node.width +
         static_cast<int>(std::lower_bound(node.below.begin(), node.below.end(), position) - node.below.begin());
}

// Small subtrees are one job each; every supernode above them waits for its children.
std::vector<std::vector<std::array<int, 2>>> schedule(const std::vector<Supernode>& nodes) {
  const auto count = static_cast<int>(nodes.size());
  std::vector<double> work_before(count + 1, 0);
  std::vector<int> begin(count);
  for (int s = 0; s < count; ++s) {
    const double rows = nodes[s].width + static_cast<double>(nodes[s].below.size());
    work_before[s + 1] = work_before[s] + (nodes[s].width + 4) * rows * rows;
    begin[s] = s;
    for (const int child : nodes[s].children) begin[s] = std::min(begin[s], begin[child]);
  }
  const auto is_small = [&](int s) {
    return work_before[s + 1] - work_before[begin[s]] <= work_before[count] / kJobsWanted;
  };

  std::vector<std::vector<std::array<int, 2>>> stages(1);
  std::vector<size_t> stage(count, 0);
  for (int s = 0; s < count; ++s) {
    if (is_small(s)) continue;
    for (const int child : nodes[s].children) stage[s] = std::max(stage[s], stage[child] + 1);
    stages.resize(std::max(stages.size(), stage[s] + 1));
    stages[stage[s]].push_back({s, s + 1});
  }
  for (int s = count - 1; s >= 0; --s) {
    if (!is_small(s)) continue;
    stages[0].push_back({begin[s], s + 1});
    s = begin[s];
  }
  return stages;
}

}  // namespace

Elimination::Elimination(const BlockMatrix& pattern) {
  std::vector<Group> groups = group_rows(pattern, minimum_degree_order(pattern));
  std::vector<int> node_of_group(groups.size());
  std::vector<int> node_at;
  for (const int index : children_first(groups)) {
    Group& group = groups[index];
    node_of_group[index] = static_cast<int>(supernodes.size());
    Supernode& node = supernodes.emplace_back();
    node.first = static_cast<int>(row_at.size());
    node.width = static_cast<int>(group.rows.size());
    node.below = std::move(group.below);
    for (const int child : group.children) node.children.push_back(node_of_group[child]);
    row_at.append_range(group.rows);
    node_at.resize(row_at.size(), node_of_group[index]);
  }

  const std::vector<int> position = inverse(row_at);
  for (Supernode& node : supernodes) {
    for (int& row : node.below) row = position[row];
    std::sort(node.below.begin(), node.below.end());
    for (const int index : node.children) {
      Supernode& child = supernodes[index];
      child.in_parent.reserve(child.below.size());
      for (const int row : child.below) child.in_parent.push_back(panel_row(node, row));
    }
  }
  for (int row = 0; row < pattern.rows(); ++row) {
    for (int slot = pattern.offsets[row]; slot < pattern.offsets[row + 1]; ++slot) {
      const auto [earlier, later] = std::minmax(position[row], position[pattern.columns[slot]]);
      Supernode& node = supernodes[node_at[earlier]];
      node.entries.push_back({slot, panel_row(node, later), earlier - node.first, position[row] != later});
    }
  }
  stages = schedule(supernodes);
}

}  // namespace muslin
