#include "muslin/physics/cholesky.hpp"

#include <atomic>

#include "muslin/mesh/parallel.hpp"
#include "muslin/physics/dense_front.hpp"

namespace muslin {
namespace {

using Supernode = Elimination::Supernode;

int columns_of(const Supernode& node) { return 3 * node.width; }
int side_of(const Supernode& node) { return 3 * static_cast<int>(node.below.size()); }
int rows_of(const Supernode& node) { return columns_of(node) + side_of(node); }
size_t update_size(const Supernode& node) { return 9 * node.below.size() * node.below.size() + kFrontPadding; }

// Adds block columns [begin, end) of a child's update to a matrix whose corner is row `shift` of the parent's panel.
void add_update(const Supernode& child, const double* update, size_t begin, size_t end, int shift, double* to,
                std::ptrdiff_t stride) {
  const std::ptrdiff_t side = side_of(child);
  const std::vector<int>& place = child.in_parent;
  // Rows come in long runs that are consecutive in the parent too.
  for (size_t run = begin, run_end = 0; run < place.size(); run = run_end) {
    for (run_end = run + 1; run_end < place.size() && place[run_end] == place[run_end - 1] + 1;) ++run_end;
    for (size_t j = begin; j < std::min(end, run_end); ++j) {
      const size_t first = std::max(run, j);
      const double* __restrict source = update + 3 * (j * side + first);
      double* __restrict target = to + 3 * ((place[j] - shift) * stride + place[first] - shift);
      for (size_t i = 0; i < 3 * (run_end - first); i += 3) {
        for (int k = 0; k < 3; ++k)
          Eigen::Map<Vec3>(target + k * stride + i) += Eigen::Map<const Vec3>(source + k * side + i);
      }
    }
  }
}

}  // namespace

void Cholesky::reshape(const BlockMatrix& pattern) {
  plan_ = Elimination(pattern);
  const std::vector<Supernode>& nodes = plan_.supernodes;
  panel_at_.assign(1, 0);
  tallest_ = 0;
  for (const Supernode& node : nodes) {
    panel_at_.push_back(panel_at_.back() + static_cast<size_t>(rows_of(node)) * columns_of(node) + kFrontPadding);
    tallest_ = std::max(tallest_, node.width + node.below.size());
  }
  panels_.resize(panel_at_.back());

  // Within a job, updates live on two stacks that alternate with depth, so that they stay in the cache and a parent's
  // never overlaps its children's.
  std::vector<int> stack_of(nodes.size(), 0);
  for (size_t s = nodes.size(); s-- > 0;) {
    for (const int child : nodes[s].children) stack_of[child] = 1 - stack_of[s];
  }
  update_at_.resize(nodes.size());
  size_t total = 0;
  for (const auto& stage : plan_.stages) {
    for (const auto& [begin, end] : stage) {
      std::array<size_t, 2> top{};
      std::array<size_t, 2> peak{};
      for (int s = begin; s < end; ++s) {
        const int own = stack_of[s];
        update_at_[s] = top[own];
        top[own] += update_size(nodes[s]);
        peak[own] = std::max(peak[own], top[own]);
        for (const int child : nodes[s].children) top[1 - own] -= child >= begin ? update_size(nodes[child]) : 0;
      }
      for (int s = begin; s < end; ++s) update_at_[s] += total + (stack_of[s] == 1 ? peak[0] : 0);
      total += peak[0] + peak[1];
    }
  }
  updates_.resize(total);
}

bool Cholesky::factor_supernode(int index, const BlockMatrix& matrix) {
  const Supernode& node = plan_.supernodes[index];
  Eigen::Map<Eigen::MatrixXd> panel(&panels_[panel_at_[index]], rows_of(node), columns_of(node));
  panel.setZero();
  for (const Elimination::Entry& entry : node.entries) {
    const Mat3& block = matrix.blocks[entry.slot];
    panel.block<3, 3>(Eigen::Index{3} * entry.row, Eigen::Index{3} * entry.column) =
        entry.transposed ? Mat3(block.transpose()) : block;
  }
  const auto columns_in_panel = [&](const Supernode& child) -> size_t {
    return std::lower_bound(child.in_parent.begin(), child.in_parent.end(), node.width) - child.in_parent.begin();
  };
  for (const int c : node.children) {
    const Supernode& child = plan_.supernodes[c];
    add_update(child, &updates_[update_at_[c]], 0, columns_in_panel(child), 0, panel.data(), rows_of(node));
  }
  double* update = &updates_[update_at_[index]];
  if (!factor_front(panel.data(), rows_of(node), columns_of(node), update)) return false;
  for (const int c : node.children) {
    const Supernode& child = plan_.supernodes[c];
    add_update(child, &updates_[update_at_[c]], columns_in_panel(child), child.below.size(), node.width, update,
               side_of(node));
  }
  return true;
}

bool Cholesky::factor(const BlockMatrix& matrix) {
  std::atomic<bool> definite = true;
  for (const auto& stage : plan_.stages) {
    parallel_for(stage.size(), 1, [&](size_t job) {
      for (int s = stage[job][0]; s < stage[job][1]; ++s) {
        if (!factor_supernode(s, matrix)) definite = false;
      }
    });
  }
  return definite;
}

Points Cholesky::solve(std::span<const Vec3> right_side) const {
  Points x(right_side.size());
  for (size_t p = 0; p < x.size(); ++p) x[p] = right_side[plan_.row_at[p]];

  Points front(tallest_ + kFrontPadding, Vec3::Zero());
  const auto through = [&](size_t s, auto* solve_front, bool changes_below) {
    const Supernode& node = plan_.supernodes[s];
    std::copy_n(&x[node.first], node.width, front.begin());
    for (size_t i = 0; i < node.below.size(); ++i) front[node.width + i] = x[node.below[i]];
    solve_front(&panels_[panel_at_[s]], rows_of(node), columns_of(node), front[0].data());
    std::copy_n(front.begin(), node.width, &x[node.first]);
    for (size_t i = 0; changes_below && i < node.below.size(); ++i) x[node.below[i]] = front[node.width + i];
  };
  for (size_t s = 0; s < plan_.supernodes.size(); ++s) through(s, solve_front_forward, true);
  for (size_t s = plan_.supernodes.size(); s-- > 0;) through(s, solve_front_backward, false);

  Points solution(x.size());
  for (size_t p = 0; p < x.size(); ++p) solution[plan_.row_at[p]] = x[p];
  return solution;
}

}  // namespace muslin
