#pragma once

#include <CLI/CLI.hpp>

#include "muslin/io/file.hpp"
#include "muslin/io/import/import.hpp"

namespace muslin::cli {

bool is_model(const std::filesystem::path& path);

// The flags that say how to read a mesh file.
struct ImportFlags {
  void add_to(CLI::App& command);

  // For the one file that a command reads, where they outrank what it states.
  ImportOptions for_one_file() const { return {unit, up, {}, {}, clip, fps}; }

  std::optional<double> unit, fps;
  std::optional<char> up;
  std::string clip;
};

void add_unit(CLI::App& command, const std::string& flag, std::optional<double>& unit, const std::string& help);
void add_up(CLI::App& command, const std::string& flag, std::optional<char>& up, const std::string& help);

}  // namespace muslin::cli
