#pragma once

#include <filesystem>
#include <string_view>

#include "muslin/mesh/trajectory.hpp"

// The ClothTransformer dataset's .npz schema, with our optional arrays; see docs/formats.md.
namespace muslin {

// Each material field is a scalar array, named by this prefix and the field.
inline constexpr std::string_view kMaterialPrefix = "material_";

// A collider that never moves comes back as one frame.
Trajectory read_trajectory(const std::filesystem::path& path);

// Writes one collider frame for each cloth frame.
void write_trajectory(const std::filesystem::path& path, const Trajectory& run);

// The .npz files in a folder and all folders below it, in order of path; or the path itself, if it is a file.
std::vector<std::filesystem::path> runs_under(const std::filesystem::path& path);

}  // namespace muslin
