#pragma once

#include <filesystem>

#include "muslin/mesh/trajectory.hpp"

namespace muslin {

// One PNG of up to twelve evenly spaced, numbered frames, the first and last included, all from one viewpoint.
void write_contact_sheet(const std::filesystem::path& path, const Trajectory& trajectory);

}  // namespace muslin
