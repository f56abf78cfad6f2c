#pragma once

#include <filesystem>

#include "muslin/mesh/trajectory.hpp"

// Rollouts that other tools made: an .npz with `traj`, a folder of OBJ frames, or one with those in `pred`.
namespace muslin {

// The one in `folder` for the run of this name. For a run on its own, `folder` may be the rollout itself.
std::filesystem::path find_rollout(const std::filesystem::path& folder, const std::string& name, bool is_only_run);

// The recorded run with the rollout's cloth, and with its collider if it has one that fits.
Trajectory read_rollout(const std::filesystem::path& path, Trajectory truth);

}  // namespace muslin
