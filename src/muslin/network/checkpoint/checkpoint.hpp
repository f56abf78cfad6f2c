#pragma once

#include <filesystem>

#include "muslin/network/layout.hpp"

// The file that torch.save makes of a state dict: a zip archive of one pickle and the tensors' storages.
namespace muslin {

// Runs no code from the file. Converts to float32, and refuses a NaN or an infinity.
StoredTensors read_checkpoint(const std::filesystem::path& path);

void write_checkpoint(const std::filesystem::path& path, const StoredTensors& tensors);

}  // namespace muslin
