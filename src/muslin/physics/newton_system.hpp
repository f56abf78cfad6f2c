#pragma once

#include "muslin/physics/cholesky.hpp"
#include "muslin/physics/cloth.hpp"
#include "muslin/physics/friction.hpp"

namespace muslin {

// A collider vertex that has yielded, and the spring that draws it to its target.
struct Tether {
  int vertex;
  Vec3 target;
};

// What one implicit Euler step minimises: sum of m / (2 dt^2) |x - coasted|^2, plus the energies.
struct Potential {
  double value(std::span<const Vec3> x) const { return value_of_cloth(x) + value_of_contacts(x); }
  double value_of_cloth(std::span<const Vec3> x) const;
  double value_of_contacts(std::span<const Vec3> x) const;

  const Cloth& cloth;
  double dt;
  Points coasted;
  std::vector<Tether> tethers{};  // in order of vertex
  std::vector<Barrier> barriers{};
  std::vector<Friction> frictions{};
};

// Assembles and solves for Newton's direction, keeping the sparse pattern for as long as the contacts allow.
//
// The block between a hinge's far corners is weak, yet would make the factor several times dearer. So the matrix that
// is factored trades that block for extra diagonal, and a few conjugate gradient steps take the trade back.
class NewtonSystem {
 public:
  explicit NewtonSystem(const Cloth& cloth);

  // A move for each vertex; zero for those that stay put.
  Points direction(const Potential& potential, std::span<const Vec3> x);

 private:
  // The terms that hold each row's vertex, as 4 * term + corner, in compressed rows.
  struct Incidence {
    template <class Term>
    Incidence(std::span<const int> row_of, size_t rows, const std::vector<Term>& terms);

    std::vector<int> offsets, corners;
  };

  void number_rows(const Potential& potential, size_t vertices);
  void fit_pattern(const Potential& potential);

  template <class Term>
  void add(const std::vector<Term>& terms, const Incidence& incidence, std::span<const Vec3> x,
           std::vector<typename Term::Derivatives>& derivatives);

  Points traded(const Points& move) const;
  Points solve() const;

  const Cloth& cloth_;
  std::vector<int> row_of_;  // the cloth's rows come first, then the tethers'; -1 for a vertex that stays put
  Incidence of_faces_, of_folds_;
  std::vector<Membrane::Derivatives> faces_;
  std::vector<Bending::Derivatives> folds_;
  std::vector<ContactDerivatives> contacts_;
  std::vector<Edge> couplings_;  // the blocks that contacts add to the pattern
  BlockMatrix matrix_;
  Points force_;
  Cholesky cholesky_;
};

}  // namespace muslin
