#pragma once

#include <optional>
#include <string_view>

#include "muslin/mesh/random.hpp"
#include "muslin/mesh/trajectory.hpp"
#include "muslin/physics/material.hpp"

namespace muslin {

struct SceneRequest {
  int vertices = 3600;  // of a procedural cloth, roughly
  int frames = 240;
  const Mesh* mesh = nullptr;  // the user's own prop or garment, to use in place of a procedural one
  Material material{};
};

// One of the dataset's three kinds of run.
struct Scenario {
  std::string_view name;
  std::string_view folder;            // in the dataset
  std::string_view mesh_kind;         // what the user's meshes are taken for
  int fewest_vertices;                // that it can be made with
  std::array<int, 2> usual_vertices;  // from, to

  // The outline of a scene depends only on the draws, so one scene can be had at any resolution.
  Trajectory (*scene)(const SceneRequest&, Random&);

  // A fixed scene of 3,600 vertices.
  Trajectory (*demo)();

  // Why a finished run does not show what it was meant to, if it does not.
  std::optional<std::string> (*fault)(const Trajectory&);
};

extern const Scenario kDrop, kGarment, kGrasp;

inline const Scenario* find_scenario(std::string_view name) {
  for (const Scenario* scenario : {&kDrop, &kGarment, &kGrasp}) {
    if (scenario->name == name) return scenario;
  }
  return nullptr;
}

// The cloth at rest above a floor at y = 0, which joins each of the collider's poses.
Trajectory scene_on_floor(Mesh cloth, Triangles collider, Track poses);

}  // namespace muslin
