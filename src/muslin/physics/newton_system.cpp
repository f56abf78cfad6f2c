#include "muslin/physics/newton_system.hpp"

#include <numeric>

#include "muslin/mesh/error.hpp"
#include "muslin/mesh/parallel.hpp"
#include "muslin/physics/drive.hpp"

namespace muslin {
namespace {

constexpr size_t kTermsPerRun = 512;
constexpr double kMostPatternSlack = 1.8;
constexpr double kMostTradedBending = 200;  // over inertia; the gradient steps grow as its square root
constexpr int kMaxGradientSteps = 50;
constexpr double kGradientTolerance = 0.03;  // of the first residual, in the factored matrix's norm

std::vector<Edge> sorted_set(std::vector<Edge> edges) {
  std::ranges::sort(edges);
  edges.erase(std::unique(edges.begin(), edges.end()), edges.end());
  return edges;
}

std::vector<Edge> united(const std::vector<Edge>& a, const std::vector<Edge>& b) {
  std::vector<Edge> both;
  std::ranges::set_union(a, b, std::back_inserter(both));
  return both;
}

std::vector<Edge> far_corners(const Cloth& cloth) {
  std::vector<Edge> edges;
  for (const Bending& fold : cloth.folds) {
    const auto [low, high] = std::minmax(fold.vertices[2], fold.vertices[3]);
    edges.push_back({low, high});
  }
  return sorted_set(std::move(edges));
}

// The hinges' stiffness at their far corners, over the cloth's m / dt^2.
double bending_over_inertia(const Cloth& cloth, double dt) {
  double stiffness = 0;
  for (const Bending& fold : cloth.folds) stiffness += fold.derivatives(cloth.rest.vertices).hessian(2, 2).trace();
  return stiffness * dt * dt / (cloth.mean_mass * cloth.size());
}

std::vector<int> rows_of(const Cloth& cloth) {
  std::vector<int> rows(cloth.size());
  for (int v = 0; v < cloth.size(); ++v) rows[v] = cloth.inverse_masses[v] > 0 ? v : -1;
  return rows;
}

Eigen::Map<Eigen::VectorXd> flat(Points& points) {
  return {points[0].data(), 3 * static_cast<Eigen::Index>(points.size())};
}

}  // namespace

template <class Term>
NewtonSystem::Incidence::Incidence(std::span<const int> row_of, size_t rows, const std::vector<Term>& terms)
    : offsets(rows + 2, 0) {
  for (const Term& term : terms) {
    for (const int v : term.vertices) {
      if (row_of[v] >= 0) ++offsets[row_of[v] + 2];
    }
  }
  std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
  corners.resize(offsets.back());
  for (size_t t = 0; t < terms.size(); ++t) {
    for (size_t i = 0; i < terms[t].vertices.size(); ++i) {
      const int row = row_of[terms[t].vertices[i]];
      if (row >= 0) corners[offsets[row + 1]++] = static_cast<int>(4 * t + i);
    }
  }
}

NewtonSystem::NewtonSystem(const Cloth& cloth, double dt)
    : cloth_(cloth),
      trades_(bending_over_inertia(cloth, dt) < kMostTradedBending),
      fixed_couplings_(trades_ ? cloth.edges : united(far_corners(cloth), cloth.edges)),
      row_of_(rows_of(cloth)),
      of_faces_(row_of_, cloth.size(), cloth.faces),
      of_folds_(row_of_, cloth.size(), cloth.folds),
      matrix_(cloth.size(), fixed_couplings_),
      cholesky_(matrix_) {}

void NewtonSystem::number_rows(const Potential& potential, size_t vertices) {
  row_of_.resize(cloth_.size());
  row_of_.resize(vertices, -1);
  int rows = cloth_.size();
  for (const Tether& tether : potential.tethers) row_of_[tether.vertex] = rows++;
  force_.resize(rows);
}

void NewtonSystem::fit_pattern(const Potential& potential) {
  const auto rows = static_cast<int>(force_.size());
  std::vector<Edge> couplings;
  bool fits = matrix_.rows() == rows;
  const auto couple = [&](const std::array<int, 4>& vertices) {
    for (const int first : vertices) {
      for (const int second : vertices) {
        const int a = row_of_[first];
        const int b = row_of_[second];
        if (a < 0 || a >= b) continue;
        couplings.push_back({a, b});
        fits = fits && matrix_.find(a, b) >= 0;
      }
    }
  };
  for (const Barrier& barrier : potential.barriers) couple(barrier.vertices);
  for (const Friction& friction : potential.frictions) couple(friction.vertices);
  if (fits) return;
  couplings = sorted_set(std::move(couplings));
  // Contacts come and go from move to move, so those that have gone keep their place while they are few.
  std::vector<Edge> with_earlier = matrix_.rows() == rows ? united(couplings, couplings_) : couplings;
  const bool keeps =
      static_cast<double>(with_earlier.size()) < kMostPatternSlack * static_cast<double>(couplings.size());
  couplings_ = std::move(keeps ? with_earlier : couplings);
  matrix_ = BlockMatrix(rows, united(couplings_, fixed_couplings_));
  cholesky_.reshape(matrix_);
}

template <class Term>
void NewtonSystem::add(const std::vector<Term>& terms, const Incidence& incidence, std::span<const Vec3> x,
                       std::vector<typename Term::Derivatives>& derivatives) {
  if (terms.empty()) return;
  derivatives.resize(terms.size());
  parallel_for(terms.size(), kTermsPerRun, [&](size_t t) { derivatives[t] = terms[t].derivatives(x); });
  // Each row gathers its own sums, so that no two threads write to one block.
  parallel_for(incidence.offsets.size() - 2, kTermsPerRun / 2, [&](size_t row) {
    const auto v = static_cast<int>(row);
    for (int k = incidence.offsets[v]; k < incidence.offsets[v + 1]; ++k) {
      const int i = incidence.corners[k] % 4;
      const auto& vertices = terms[incidence.corners[k] / 4].vertices;
      const auto& term = derivatives[incidence.corners[k] / 4];
      force_[v] -= term.gradient(i);
      const bool far_corner = std::is_same_v<Term, Bending> && trades_ && i >= 2;
      matrix_.diagonal(v) += (far_corner ? 2 : 1) * term.hessian(i, i);
      for (int j = 0; j < static_cast<int>(vertices.size()); ++j) {
        const int column = row_of_[vertices[j]];
        if (column > v && !(far_corner && j >= 2)) matrix_.blocks[matrix_.find(v, column)] += term.hessian(i, j);
      }
    }
  });
}

// (factored matrix - Hessian) * move: for each hinge k (g2 . p2 - g3 . p3) (g2, -g3), g being the angle's gradient.
Points NewtonSystem::traded(const Points& move) const {
  Points result(move.size(), Vec3::Zero());
  for (size_t h = 0; h < folds_.size(); ++h) {
    const auto& turn = folds_[h].turn;
    const int left = cloth_.folds[h].vertices[2];
    const int right = cloth_.folds[h].vertices[3];
    const double torque = folds_[h].stiffness * (turn[2].dot(move[left]) - turn[3].dot(move[right]));
    result[left] += torque * turn[2];
    result[right] -= torque * turn[3];
  }
  for (int v = 0; v < cloth_.size(); ++v) {
    if (row_of_[v] < 0) result[v].setZero();
  }
  return result;
}

Points NewtonSystem::solve() const {
  if (!trades_) return cholesky_.solve(force_);
  Points move(force_.size(), Vec3::Zero());
  Points residual = force_;
  Points search = cholesky_.solve(residual);
  // The factored matrix times `search` follows from the residuals, so the matrix itself is never multiplied.
  Points factored_search = residual;
  double size = flat(residual).dot(flat(search));
  const double small_enough = kGradientTolerance * kGradientTolerance * size;
  for (int step = 0; step < kMaxGradientSteps && size > small_enough; ++step) {
    Points response = traded(search);
    flat(response) = flat(factored_search) - flat(response);
    const double length = size / flat(search).dot(flat(response));
    flat(move) += length * flat(search);
    flat(residual) -= length * flat(response);

    Points smoothed = cholesky_.solve(residual);
    const double next_size = flat(residual).dot(flat(smoothed));
    flat(search) = flat(smoothed) + next_size / size * flat(search);
    flat(factored_search) = flat(residual) + next_size / size * flat(factored_search);
    size = next_size;
  }
  return move;
}

void NewtonSystem::assemble_contacts(const Potential& potential, std::span<const Vec3> x) {
  number_rows(potential, x.size());
  fit_pattern(potential);
  std::fill(matrix_.blocks.begin(), matrix_.blocks.end(), Mat3::Zero());
  std::ranges::fill(force_, Vec3::Zero());
  for (const auto& [v, target] : potential.tethers) {
    matrix_.diagonal(row_of_[v]).diagonal().setConstant(kYieldStiffness);
    force_[row_of_[v]] = kYieldStiffness * (target - x[v]);
  }
  add(potential.barriers, Incidence(row_of_, force_.size(), potential.barriers), x, contacts_);
  add(potential.frictions, Incidence(row_of_, force_.size(), potential.frictions), x, contacts_);
}

Points NewtonSystem::direction(const Potential& potential, std::span<const Vec3> x) {
  assemble_contacts(potential, x);
  for (int v = 0; v < cloth_.size(); ++v) {
    const double inertia = cloth_.masses[v] / (potential.dt * potential.dt);
    matrix_.diagonal(v).diagonal().array() += row_of_[v] >= 0 ? inertia : 1;
    if (row_of_[v] >= 0) force_[v] += inertia * (potential.coasted[v] - x[v]);
  }
  add(cloth_.faces, of_faces_, x, faces_);
  add(cloth_.folds, of_folds_, x, folds_);

  // Only rounding, under a contact many orders stiffer than the rest, can spoil a pivot; a heavier diagonal cures it.
  for (double boost = 1e-12; !cholesky_.factor(matrix_); boost *= 100) {
    if (boost > 1) throw Error("the solver met forces that are not finite; check the scene's units and material");
    for (int v = 0; v < matrix_.rows(); ++v)
      matrix_.diagonal(v).diagonal().array() += boost * matrix_.diagonal(v).trace();
  }
  const Points by_row = solve();
  Points moves(x.size());
  for (size_t v = 0; v < x.size(); ++v) moves[v] = row_of_[v] >= 0 ? by_row[row_of_[v]] : Vec3::Zero();
  return moves;
}

}  // namespace muslin
