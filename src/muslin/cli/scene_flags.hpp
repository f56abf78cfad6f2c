#pragma once

#include <CLI/CLI.hpp>

#include "muslin/simulation/scene.hpp"

namespace muslin::cli {

// The flags that build a scene from meshes, or change one that is named.
class SceneFlags {
 public:
  void add_to(CLI::App& command, CLI::Option* named_scene);

  // Of the scene that the meshes make.
  std::string name() const;
  std::vector<std::string> files() const;

  // The meshes' scene, if there are any; or else a file's or a built-in one.
  Trajectory load(const std::string& name) const;

 private:
  Trajectory from_meshes() const;

  std::vector<std::string> cloths_, rests_, materials_, pins_, attached_;
  std::string collider_;
  Placement placement_;
};

}  // namespace muslin::cli
