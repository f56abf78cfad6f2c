#pragma once

#include <filesystem>

#include "muslin/mesh/trajectory.hpp"
#include "muslin/network/model.hpp"

// Picks readers by a path's extension.
namespace muslin::cli {

// In lower case, with its dot.
std::string extension_of(const std::filesystem::path& path);

bool is_model(const std::filesystem::path& path);

// A file, or hf:OWNER/REPO/FILE.
Model load_model(const std::string& name);

Mesh read_mesh(const std::filesystem::path& path);

// A dataset file, or a mesh as one frame of cloth.
Trajectory read_run(const std::filesystem::path& path);

}  // namespace muslin::cli
