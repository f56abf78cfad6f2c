#include "muslin/physics/air.hpp"

namespace muslin {
namespace {

constexpr double kAirDensity = 1.2;  // kg/m^3
constexpr double kPlateDrag = 1.2;   // the coefficient of a flat plate across the flow

}  // namespace

void apply_air(const Cloth& cloth, const World& world, State& state) {
  const Points normals =
      world.wind ? vertex_normals(std::span(state.x).first(cloth.size()), cloth.rest.triangles) : Points();
  for (int v = 0; v < cloth.size(); ++v) {
    const Material& material = cloth.material_at(v);
    Vec3& velocity = state.velocity[v];
    velocity /= 1 + material.damping * world.dt;
    if (!world.wind) continue;
    const double inflow = normals[v].dot(*world.wind - velocity);
    const double rate = kAirDensity * kPlateDrag / 2 * std::abs(inflow) / material.density * world.dt;
    velocity += rate / (1 + rate) * inflow * normals[v];
  }
}

}  // namespace muslin
