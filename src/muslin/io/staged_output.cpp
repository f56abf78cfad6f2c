#include "muslin/io/staged_output.hpp"

#include <unistd.h>

#include <cerrno>
#include <random>
#include <set>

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

// A hash, since the name itself may already be as long as a name can be.
std::string staged_prefix(const fs::path& destination) {
  return fmt::format(".muslin-{:016x}", fs::hash_value(destination.filename()));
}

}  // namespace

void remove_unfinished(const fs::path& folder, std::span<const fs::path> outputs) {
  std::set<std::string> prefixes;
  for (const fs::path& output : outputs) prefixes.insert(staged_prefix(output));
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    const std::string name = entry.path().filename();
    if (prefixes.contains(name.substr(0, name.rfind('-')))) fs::remove(entry);
  }
}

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
  staged_ =
      resolved_.parent_path() / fmt::format("{}-{:08x}{:08x}.partial", staged_prefix(resolved_), random(), random());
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
