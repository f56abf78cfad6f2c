#include "muslin/simulation/parts.hpp"

#include "muslin/mesh/disjoint_sets.hpp"

namespace muslin {
namespace {

constexpr double kLeastPush = 1e-6;    // m, of a part's centre; far below what one contact does
constexpr double kLeastUnease = 2e-5;  // m, of a vertex; well above the rounding of relaxing

}  // namespace

Parts::Parts(const Cloth& cloth) : cloth_(cloth) {
  DisjointSets parts(cloth.size());
  for (const auto& [a, b] : cloth.edges) parts.join(a, b);
  for (int v = 0; v < cloth.size(); ++v) {
    if (parts.find(v) == v) masses_.push_back(0);
    part_of_.push_back(parts.find(v) == v ? static_cast<int>(masses_.size()) - 1 : part_of_[parts.find(v)]);
    masses_[part_of_[v]] += cloth.masses[v];
  }
  flying_.resize(masses_.size());
}

template <class Value>
Points Parts::means(const Value& value) const {
  Points sums(masses_.size(), Vec3::Zero());
  for (int v = 0; v < cloth_.size(); ++v) sums[part_of_[v]] += cloth_.masses[v] * value(v);
  for (size_t part = 0; part < sums.size(); ++part) sums[part] /= std::max(masses_[part], 1e-300);
  return sums;
}

void Parts::observe(const State& state, std::span<const Vec3> relaxed, const World& world) {
  velocities_ = means([&](int v) { return state.velocity[v]; });
  centres_ = means([&](int v) { return relaxed[v]; });
  const auto push = [&](int v) -> Vec3 {
    return relaxed[v] - state.x[v] - world.dt * (state.velocity[v] + world.dt * world.gravity);
  };
  const Points pushes = means(push);
  for (size_t part = 0; part < pushes.size(); ++part) flying_[part] = pushes[part].norm() < kLeastPush;
  at_ease_.assign(pushes.size(), 1);
  for (int v = 0; v < cloth_.size(); ++v) {
    if (cloth_.masses[v] > 0 && push(v).norm() > kLeastUnease) at_ease_[part_of_[v]] = 0;
  }
}

void Parts::balance(std::span<Vec3> correction, std::span<const Vec3> drift, double most) const {
  Points excess = means([&](int v) { return correction[v]; });
  const Points drifts = means([&](int v) { return drift[v]; });
  for (size_t part = 0; part < excess.size(); ++part) {
    const double shift = excess[part].norm(), allowed = flying_[part] != 0 ? 0 : most * drifts[part].norm();
    excess[part] *= shift > allowed ? 1 - allowed / shift : 0;
  }
  for (int v = 0; v < cloth_.size(); ++v) {
    if (at_ease_[part_of_[v]] != 0)
      correction[v].setZero();
    else if (cloth_.inverse_masses[v] > 0)
      correction[v] -= excess[part_of_[v]];
  }
}

}  // namespace muslin
