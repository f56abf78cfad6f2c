#pragma once

#include <filesystem>
#include <fstream>
#include <span>
#include <string>
#include <string_view>

#include "muslin/io/staged_output.hpp"

namespace muslin {

// Throws unless this is a regular file with something in it.
std::ifstream open_input(const std::filesystem::path& path);

std::string read_file(const std::filesystem::path& path);

// Writes the pieces end to end, and leaves committing to the caller.
void write_pieces(const StagedOutput& output, std::span<const std::string_view> pieces);

// All or nothing.
void write_file(const std::filesystem::path& path, std::string_view contents);

template <class Range>
std::string_view raw_bytes(const Range& values) {
  return {reinterpret_cast<const char*>(std::data(values)), std::size(values) * sizeof(*std::data(values))};
}

}  // namespace muslin
