#pragma once

#include "muslin/io/import/import.hpp"
#include "muslin/mesh/error.hpp"
#include "muslin/physics/material.hpp"
#include "muslin/simulation/scene.hpp"

namespace muslin {

// Turned about x, then y, then z, in degrees, and then moved.
struct Place {
  Vec3 translate = Vec3::Zero(), rotate = Vec3::Zero();
};

struct Keyframe {
  double time = 0;  // s
  Place change;     // the turn is about the object's own origin, along the scene's axes
};

struct ObjectPlan {
  std::filesystem::path file;
  ImportOptions import;
  Vec3 scale = Vec3::Ones();
  Place place;
  std::vector<Keyframe> keyframes;  // in order of time
  bool ease = false;                // into and out of each
  std::string where;                // what errors call it by, beside its file
};

// Vertices as the files number them: each choice is an index, a range such as 10-19, or a bound such as y>1.2.
struct PinPlan {
  std::vector<std::string> fixed, attached;
};

struct ClothPlan : ObjectPlan {
  std::optional<Mesh> sheet;  // in place of a file
  std::filesystem::path rest;
  Material material;
  PinPlan pins;  // the keyframes move the fixed ones
};

struct ColliderPlan : ObjectPlan {
  bool loop = false;
  double blend_in = 0;  // s in which it goes from its unanimated pose to the clip's first, before that plays
};

// A scene as a scene file or the command's flags state it.
struct ScenePlan {
  std::vector<std::filesystem::path> files() const;

  std::vector<ClothPlan> cloths;
  std::vector<ColliderPlan> colliders;
  PinPlan pins;  // numbered on from cloth to cloth
  Placement placement;
  Surroundings surroundings;
  std::optional<int> frames;  // by default, as long as the animation
};

// A TOML file; see docs/scenes.md.
ScenePlan read_scene_plan(const std::filesystem::path& path);

Trajectory build_scene(const ScenePlan& plan, const Notice& notice);

}  // namespace muslin
