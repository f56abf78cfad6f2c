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

// In lower case, with its dot.
std::string extension_of(const std::filesystem::path& path);

// Written a piece at a time, and under its name only once it is committed.
class OutputFile {
 public:
  explicit OutputFile(const std::filesystem::path& path) : output_(path), stream_(output_.path(), std::ios::binary) {}

  void write(std::string_view bytes);
  std::ostream& stream() { return stream_; }

  // Throws unless all of it was written. Committing does this too.
  void close();
  void commit();

 private:
  void check() const;

  StagedOutput output_;
  std::ofstream stream_;
};

// All or nothing.
void write_file(const std::filesystem::path& path, std::string_view contents);

template <class Range>
std::string_view raw_bytes(const Range& values) {
  return {reinterpret_cast<const char*>(std::data(values)), std::size(values) * sizeof(*std::data(values))};
}

}  // namespace muslin
