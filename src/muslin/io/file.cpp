#include "muslin/io/file.hpp"

#include <cerrno>

#include "muslin/mesh/error.hpp"

namespace muslin {
namespace {

namespace fs = std::filesystem;

std::string last_error() { return std::generic_category().message(errno); }

}  // namespace

std::ifstream open_input(const fs::path& path) {
  std::error_code error;
  const fs::file_status status = fs::status(path, error);
  if (error) throw Error("{}: cannot read: {}", path.string(), error.message());
  if (fs::is_directory(status)) throw Error("{}: is a folder, not a file", path.string());
  if (!fs::is_regular_file(status)) throw Error("{}: is not a regular file", path.string());
  if (fs::file_size(path) == 0) throw Error("{}: the file is empty", path.string());
  std::ifstream stream(path, std::ios::binary);
  if (!stream) throw Error("{}: cannot read: {}", path.string(), last_error());
  return stream;
}

std::string read_file(const fs::path& path) {
  std::ifstream stream = open_input(path);
  std::string contents(fs::file_size(path), '\0');
  if (!stream.read(contents.data(), std::ssize(contents))) {
    throw Error("{}: cannot read: {}", path.string(), last_error());
  }
  return contents;
}

void write_pieces(const StagedOutput& output, std::span<const std::string_view> pieces) {
  std::ofstream stream(output.path(), std::ios::binary);
  for (const std::string_view piece : pieces) stream.write(piece.data(), std::ssize(piece));
  if (stream) stream.close();
  if (!stream) throw Error("{}: cannot write: {}", output.destination().string(), last_error());
}

void write_file(const fs::path& path, std::string_view contents) {
  StagedOutput output(path);
  write_pieces(output, {&contents, 1});
  output.commit();
}

}  // namespace muslin
