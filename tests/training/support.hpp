#pragma once

#include "muslin/io/dataset.hpp"
#include "muslin/simulation/scene.hpp"
#include "muslin/simulation/simulate.hpp"
#include "support/files.hpp"
#include "support/scenes.hpp"

namespace muslin {

inline Trajectory small_drop(size_t frames, int side = 12) {
  const Trajectory scene = static_scene(grid(side, side, 0.8, 0.8), pyramid(0.2, 0.3), {.drop = true, .floor = 0});
  return simulate(scene, frames, {.engine = Engine::ipc}).trajectory;
}

}  // namespace muslin
