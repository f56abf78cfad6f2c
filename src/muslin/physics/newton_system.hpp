#pragma once

#include "muslin/physics/cholesky.hpp"
#include "muslin/physics/potential.hpp"

namespace muslin {

// Assembles and solves for Newton's direction, keeping the sparse pattern for as long as the contacts allow.
//
// The block between a hinge's far corners is weak, yet would make the factor several times dearer. So the matrix that
// is factored trades that block for extra diagonal, and a few conjugate gradient steps take the trade back. Only
// where bending is so stiff that those would be many is the block factored too.
class NewtonSystem {
 public:
  NewtonSystem(const Cloth& cloth, double dt);

  // A move for each vertex; zero for those that stay put.
  Points direction(const Potential& potential, std::span<const Vec3> x);

  // The part of that which clears the system and adds the contacts' forces and Hessians to it.
  void assemble_contacts(const Potential& potential, std::span<const Vec3> x);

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
  bool trades_;
  std::vector<Edge> fixed_couplings_;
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
