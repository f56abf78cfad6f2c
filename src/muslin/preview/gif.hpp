#pragma once

#include <filesystem>

#include "muslin/mesh/trajectory.hpp"

namespace muslin {

// The run in real time, at about 20 pictures a second, from one viewpoint, in a loop.
void write_gif(const std::filesystem::path& path, const Trajectory& run);

}  // namespace muslin
