#pragma once

#include <filesystem>
#include <span>

namespace muslin {

// Throws unless a file can be written here, in folders that may not exist yet. Creates nothing.
void check_writable(const std::filesystem::path& path);

// Removes what a killed process had written of these outputs, which lie in this folder.
void remove_unfinished(const std::filesystem::path& folder, std::span<const std::filesystem::path> outputs);

// A hidden sibling of an output file, which takes the output's name only once it is complete. A failure, a kill or a
// full disk therefore leaves any earlier output as it was.
class StagedOutput {
 public:
  // Creates missing parent folders.
  explicit StagedOutput(const std::filesystem::path& destination);
  StagedOutput(const StagedOutput&) = delete;
  StagedOutput& operator=(const StagedOutput&) = delete;
  ~StagedOutput();

  // Where to write. Nothing is there yet.
  const std::filesystem::path& path() const { return staged_; }

  // The output's name as the caller gave it, for messages.
  const std::filesystem::path& destination() const { return destination_; }

  void commit();

 private:
  std::filesystem::path destination_;
  std::filesystem::path resolved_;  // with links followed, so that a link stays a link
  std::filesystem::path staged_;
};

}  // namespace muslin
