#pragma once

#include "muslin/io/import/import.hpp"
#include "muslin/mesh/error.hpp"

namespace muslin {

// A dataset file, a scene file's scene, or any mesh or animation as cloth, just as its file has it.
Trajectory read_run(const std::filesystem::path& path, const ImportOptions& options, const Notice& notice);

}  // namespace muslin
