#pragma once

#include <filesystem>

#include "muslin/mesh/trajectory.hpp"

namespace muslin {

// One HTML page that plays the run and needs no network. `truth`, if given, is of the same cloth, and plays beside it.
void write_viewer(const std::filesystem::path& path, const Trajectory& run, const Trajectory* truth = nullptr);

// Throws if that could not hold so many frames of the scene.
void check_viewer_size(const std::filesystem::path& path, const Trajectory& scene, size_t frames,
                       const Trajectory* truth);

}  // namespace muslin
