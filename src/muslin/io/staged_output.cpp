#include "muslin/io/staged_output.hpp"

#include <unistd.h>

#include <cerrno>
#include <random>

#include "muslin/mesh/error.hpp"

namespace muslin {
namespace {

namespace fs = std::filesystem;

void check(const std::error_code& error, const fs::path& path) {
  if (error) throw Error("{}: cannot write: {}", path.string(), error.message());
}

fs::path resolve(const fs::path& path) {
  std::error_code error;
  fs::path resolved = fs::weakly_canonical(fs::absolute(path), error);
  check(error, path);
  return resolved;
}

}  // namespace

void check_writable(const fs::path& path) {
  if (path.empty()) throw Error("the output path is empty");
  const fs::path resolved = resolve(path);
  if (!path.has_filename() || fs::is_directory(resolved)) {
    throw Error("{}: cannot write: it is a folder; give a file name", path.string());
  }
  if (fs::exists(resolved) && !fs::is_regular_file(resolved)) {
    throw Error("{}: cannot write: it exists and is not a regular file", path.string());
  }

  fs::path nearest = resolved;
  while (!fs::exists(nearest)) nearest = nearest.parent_path();
  if (nearest != resolved && !fs::is_directory(nearest)) {
    throw Error("{}: cannot write: {} is not a folder", path.string(), nearest.string());
  }
  // Renaming needs only the folder's permission, but a read-only file is one that its owner means to keep.
  for (const fs::path& needed : {nearest, nearest == resolved ? resolved.parent_path() : nearest}) {
    if (access(needed.c_str(), W_OK) != 0) check({errno, std::generic_category()}, path);
  }
}

StagedOutput::StagedOutput(const fs::path& destination) : destination_(destination) {
  check_writable(destination);
  resolved_ = resolve(destination);
  std::error_code error;
  fs::create_directories(resolved_.parent_path(), error);
  check(error, destination);
  std::random_device random;
  staged_ = resolved_.parent_path() / fmt::format(".muslin-{:08x}{:08x}.partial", random(), random());
}

StagedOutput::~StagedOutput() {
  std::error_code ignored;
  fs::remove(staged_, ignored);
}

void StagedOutput::commit() {
  std::error_code error;
  fs::rename(staged_, resolved_, error);
  check(error, destination_);
}

}  // namespace muslin
