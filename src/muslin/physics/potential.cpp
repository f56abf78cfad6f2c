#include "muslin/physics/potential.hpp"

#include "muslin/mesh/parallel.hpp"
#include "muslin/physics/drive.hpp"

namespace muslin {
namespace {

constexpr size_t kTermsPerRun = 512;

template <class Term>
double total(const std::vector<Term>& terms, std::span<const Vec3> x) {
  return parallel_sum(terms.size(), kTermsPerRun, [&](size_t t) { return terms[t].value(x); });
}

}  // namespace

double Potential::value_of_cloth(std::span<const Vec3> x) const {
  double inertia = 0;
  for (int v = 0; v < cloth.size(); ++v) inertia += cloth.masses[v] * (x[v] - coasted[v]).squaredNorm();
  return inertia / (2 * dt * dt) + total(cloth.faces, x) + total(cloth.folds, x);
}

double Potential::value_of_contacts(std::span<const Vec3> x) const {
  double stretch = 0;
  for (const Tether& tether : tethers) stretch += (x[tether.vertex] - tether.target).squaredNorm();
  return kYieldStiffness / 2 * stretch + total(barriers, x) + total(frictions, x);
}

}  // namespace muslin
