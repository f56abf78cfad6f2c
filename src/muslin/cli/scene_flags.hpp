#pragma once

#include "muslin/cli/files.hpp"
#include "muslin/simulation/authoring/scene_plan.hpp"

namespace muslin::cli {

// The flags that build a scene from meshes, or change one that is named.
class SceneFlags {
 public:
  void add_to(CLI::App& command, CLI::Option* named_scene);

  // Of the scene that the meshes make.
  std::string name() const;

  // The meshes' plan, if there are any, or a scene file's; otherwise one with no cloth.
  ScenePlan plan(const std::string& name) const;

  // The plan's scene, or else a dataset file's or a built-in one.
  Trajectory load(const std::string& name, const ScenePlan& plan) const;

 private:
  std::vector<std::string> cloths_, rests_, colliders_, materials_;
  PinPlan pins_;
  Placement placement_;
  ImportFlags import_;
  ImportOptions cloth_import_, collider_import_;
  std::optional<double> settle_;
};

}  // namespace muslin::cli
