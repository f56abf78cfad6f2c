#pragma once

#include "muslin/scenarios/generate.hpp"

// The files that stand beside generated runs; see docs/datasets.md.
namespace muslin {

std::string run_name(int index);

// Records the job's settings in its folder, or throws if the folder holds the work of another.
void claim_folder(const std::filesystem::path& folder, const Generation& job);

// Puts the job's runs in the dataset's split, 8:1:1 by index, and keeps what other jobs put there.
void update_split(const std::filesystem::path& directory, const Generation& job);

}  // namespace muslin
