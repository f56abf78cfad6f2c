#include "muslin/physics/drive.hpp"

#include <algorithm>

namespace muslin {
namespace {

constexpr double kRecoveredShare = 0.2;  // of a yield, in one step
constexpr double kLeastRecovery = 3e-4;  // m

}  // namespace

Points commanded(const Cloth& cloth, const State& state, const Targets& targets) {
  Points x = state.x;
  for (const Yield& yield : state.yields) x[yield.vertex] -= yield.offset;
  std::copy(targets.collider.begin(), targets.collider.end(), x.begin() + cloth.size());
  for (size_t i = 0; i < targets.pins.size(); ++i) x[cloth.pins[i]] = targets.pins[i];
  return x;
}

Points holding_back(const State& state, Points commanded) {
  for (const auto& [v, offset] : state.yields) {
    const Vec3 outward = offset.normalized();
    // A target that is coming back takes up the yield by itself.
    const double left = std::min(offset.norm(), outward.dot(state.x[v] - commanded[v]));
    commanded[v] += outward * std::max(0.0, left);
  }
  return commanded;
}

void press_on(const State& state, std::span<const Vec3> commanded, Points& x) {
  for (const Yield& yield : state.yields) {
    const Vec3 left = x[yield.vertex] - commanded[yield.vertex];
    x[yield.vertex] = commanded[yield.vertex] +
                      left.normalized() * std::max(0.0, (1 - kRecoveredShare) * left.norm() - kLeastRecovery);
  }
}

Points coast(const Cloth& cloth, const State& state, Points x, double dt, const Vec3& acceleration) {
  for (int v = 0; v < cloth.size(); ++v) {
    if (cloth.inverse_masses[v] > 0) x[v] = state.x[v] + dt * (state.velocity[v] + dt * acceleration);
  }
  return x;
}

std::vector<Yield> yields_of(const Cloth& cloth, std::span<const Vec3> x, std::span<const Vec3> commanded) {
  std::vector<Yield> yields;
  for (int v = 0; v < std::ssize(x); ++v) {
    const bool driven = v >= cloth.size() || cloth.inverse_masses[v] == 0;
    if (driven && x[v] != commanded[v]) yields.push_back({v, x[v] - commanded[v]});
  }
  return yields;
}

void advance(const Cloth& cloth, State& state, Points x, std::span<const Vec3> commanded, double dt) {
  for (int v = 0; v < cloth.size(); ++v) state.velocity[v] = (x[v] - state.x[v]) / dt;
  state.yields = yields_of(cloth, x, commanded);
  state.x = std::move(x);
}

}  // namespace muslin
