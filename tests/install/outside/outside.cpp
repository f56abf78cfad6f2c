#include "muslin/simulation/scene.hpp"
#include "muslin/simulation/simulator.hpp"

// Succeeds if a sheet comes to rest on the floor.
int main() {
  const muslin::Trajectory scene = muslin::static_scene(muslin::grid(20, 20, 1, 1), {}, {.floor = -0.1});
  muslin::Simulator simulator(scene);
  for (int step = 0; step < 60; ++step) simulator.step(muslin::Pose(scene, 0));
  return std::abs(simulator.state().x[0].y() + 0.098) < 0.002 ? 0 : 1;
}
