#pragma once

#include <filesystem>
#include <string_view>

#include "muslin/io/npz.hpp"
#include "muslin/mesh/trajectory.hpp"

// The ClothTransformer dataset's .npz schema, with our optional arrays; see docs/formats.md.
namespace muslin {

// Each material field is an array, named by this prefix and the field.
inline constexpr std::string_view kMaterialPrefix = "material_";

// Reads these frames and no others. A collider that does not move in them comes back as one frame.
Trajectory read_trajectory(const std::filesystem::path& path, Rows frames = {});

// These two need only `traj`.
std::vector<Frame> read_cloth_frames(const std::filesystem::path& path);
int64_t frames_in(const std::filesystem::path& path);

// The collider of any file that has `collision_vertices` and `collision_triangles`, and its `dt`, with no cloth.
Trajectory read_animated_collider(const std::filesystem::path& path);

// Writes a collider frame for each cloth frame, and any that it has beyond those.
void write_trajectory(const std::filesystem::path& path, const Trajectory& run);

}  // namespace muslin
