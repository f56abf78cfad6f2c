#include "muslin/io/file.hpp"

#include <cerrno>

#include "muslin/mesh/limits.hpp"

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
  const uintmax_t size = fs::file_size(path);
  if (size > kLargestHeldBytes)
    throw Error("{}: holds {} bytes, over the limit of {} GiB", path.string(), size, kLargestHeldBytes >> 30);
  std::string contents(size, '\0');
  if (!stream.read(contents.data(), std::ssize(contents))) {
    throw Error("{}: cannot read: {}", path.string(), last_error());
  }
  return contents;
}

std::string extension_of(const fs::path& path) {
  std::string extension = path.extension();
  for (char& letter : extension) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return extension;
}

void OutputFile::check() const {
  if (!stream_) throw Error("{}: cannot write: {}", output_.destination().string(), last_error());
}

void OutputFile::write(std::string_view bytes) {
  stream_.write(bytes.data(), std::ssize(bytes));
  check();
}

void OutputFile::close() {
  if (stream_ && stream_.is_open()) stream_.close();
  check();
}

void OutputFile::commit() {
  close();
  output_.commit();
}

void write_file(const fs::path& path, std::string_view contents) {
  OutputFile file(path);
  file.write(contents);
  file.commit();
}

}  // namespace muslin
