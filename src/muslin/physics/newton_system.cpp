#include "muslin/physics/newton_system.hpp"

#include <numeric>

#include "muslin/mesh/error.hpp"
#include "muslin/mesh/parallel.hpp"

namespace muslin {
namespace {

constexpr size_t kTermsPerRun = 512;
constexpr int kMaxGradientSteps = 50;
constexpr double kGradientTolerance = 0.03;  // of the first residual, in the factored matrix's norm

template <class Term>
double total(const std::vector<Term>& terms, std::span<const Vec3> x) {
  return parallel_sum(terms.size(), kTermsPerRun, [&](size_t t) { return terms[t].value(x); });
}

bool is_free(const Cloth& cloth, int vertex) { return vertex < cloth.size() && cloth.inverse_masses[vertex] > 0; }

Eigen::Map<Eigen::VectorXd> flat(Points& points) {
  return {points[0].data(), 3 * static_cast<Eigen::Index>(points.size())};
}

}  // namespace

double Potential::value_of_cloth(std::span<const Vec3> x) const {
  double inertia = 0;
  for (int v = 0; v < cloth.size(); ++v) inertia += cloth.masses[v] * (x[v] - coasted[v]).squaredNorm();
  return inertia / (2 * dt * dt) + total(cloth.faces, x) + total(cloth.folds, x);
}

double Potential::value_of_contacts(std::span<const Vec3> x) const { return total(barriers, x) + total(frictions, x); }

template <class Term>
NewtonSystem::Incidence::Incidence(const Cloth& cloth, const std::vector<Term>& terms) : offsets(cloth.size() + 2, 0) {
  for (const Term& term : terms) {
    for (const int v : term.vertices) {
      if (is_free(cloth, v)) ++offsets[v + 2];
    }
  }
  std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
  corners.resize(offsets.back());
  for (size_t t = 0; t < terms.size(); ++t) {
    for (size_t i = 0; i < terms[t].vertices.size(); ++i) {
      const int v = terms[t].vertices[i];
      if (is_free(cloth, v)) corners[offsets[v + 1]++] = static_cast<int>(4 * t + i);
    }
  }
}

NewtonSystem::NewtonSystem(const Cloth& cloth)
    : cloth_(cloth),
      of_faces_(cloth, cloth.faces),
      of_folds_(cloth, cloth.folds),
      matrix_(cloth.size(), cloth.edges),
      force_(cloth.size()),
      cholesky_(matrix_) {}

void NewtonSystem::fit_pattern(const Potential& potential) {
  std::vector<Edge> couplings;
  bool fits = true;
  const auto couple = [&](const std::array<int, 4>& vertices) {
    for (const int a : vertices) {
      for (const int b : vertices) {
        if (a >= b || b >= cloth_.size()) continue;
        couplings.push_back({a, b});
        fits = fits && matrix_.find(a, b) >= 0;
      }
    }
  };
  for (const Barrier& barrier : potential.barriers) couple(barrier.vertices);
  for (const Friction& friction : potential.frictions) couple(friction.vertices);
  if (fits) return;
  couplings.insert(couplings.end(), cloth_.edges.begin(), cloth_.edges.end());
  std::sort(couplings.begin(), couplings.end());
  couplings.erase(std::unique(couplings.begin(), couplings.end()), couplings.end());
  matrix_ = BlockMatrix(cloth_.size(), couplings);
  cholesky_.reshape(matrix_);
}

template <class Term>
void NewtonSystem::add(const std::vector<Term>& terms, const Incidence& incidence, std::span<const Vec3> x,
                       std::vector<typename Term::Derivatives>& derivatives) {
  if (terms.empty()) return;
  derivatives.resize(terms.size());
  parallel_for(terms.size(), kTermsPerRun, [&](size_t t) { derivatives[t] = terms[t].derivatives(x); });
  // Each row gathers its own sums, so that no two threads write to one block.
  parallel_for(cloth_.size(), kTermsPerRun / 2, [&](size_t row) {
    const auto v = static_cast<int>(row);
    for (int k = incidence.offsets[v]; k < incidence.offsets[v + 1]; ++k) {
      const int i = incidence.corners[k] % 4;
      const auto& vertices = terms[incidence.corners[k] / 4].vertices;
      const auto& term = derivatives[incidence.corners[k] / 4];
      force_[v] -= term.gradient(i);
      const bool far_corner = std::is_same_v<Term, Bending> && i >= 2;
      matrix_.diagonal(v) += (far_corner ? 2 : 1) * term.hessian(i, i);
      for (int j = 0; j < static_cast<int>(vertices.size()); ++j) {
        if (vertices[j] <= v || (far_corner && j >= 2) || !is_free(cloth_, vertices[j])) continue;
        matrix_.blocks[matrix_.find(v, vertices[j])] += term.hessian(i, j);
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
    if (!is_free(cloth_, v)) result[v].setZero();
  }
  return result;
}

Points NewtonSystem::solve() const {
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

Points NewtonSystem::direction(const Potential& potential, std::span<const Vec3> x) {
  fit_pattern(potential);
  std::fill(matrix_.blocks.begin(), matrix_.blocks.end(), Mat3::Zero());
  for (int v = 0; v < cloth_.size(); ++v) {
    const double inertia = cloth_.masses[v] / (potential.dt * potential.dt);
    matrix_.diagonal(v).diagonal().setConstant(is_free(cloth_, v) ? inertia : 1);
    force_[v] = is_free(cloth_, v) ? Vec3(inertia * (potential.coasted[v] - x[v])) : Vec3::Zero();
  }
  add(cloth_.faces, of_faces_, x, faces_);
  add(cloth_.folds, of_folds_, x, folds_);
  add(potential.barriers, Incidence(cloth_, potential.barriers), x, contacts_);
  add(potential.frictions, Incidence(cloth_, potential.frictions), x, contacts_);

  // Only rounding, under a contact many orders stiffer than the rest, can spoil a pivot; a heavier diagonal cures it.
  for (double boost = 1e-12; !cholesky_.factor(matrix_); boost *= 100) {
    if (boost > 1) throw Error("the solver met forces that are not finite; check the scene's units and material");
    for (int v = 0; v < cloth_.size(); ++v)
      matrix_.diagonal(v).diagonal().array() += boost * matrix_.diagonal(v).trace();
  }
  return solve();
}

}  // namespace muslin
