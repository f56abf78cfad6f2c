#pragma once

#include <filesystem>
#include <functional>
#include <optional>

#include "muslin/simulation/run.hpp"

namespace muslin {

struct Generation {
  uint64_t seed = 0;
  int count = 1;
  std::optional<int> vertices{};  // roughly; by default it varies from run to run around the dataset's 3,600
  int frames = 240;
  int shard = 0, shards = 1;  // this job makes the runs whose index leaves this remainder
};

// Told of each run as it ends, one at a time, and of how many are still to come.
using RunWritten = std::function<void(const std::filesystem::path&, const Report&, int left)>;

// Simulates drop scenes with the reference engine into the dataset's folder under `directory`, one run to a thread.
// Runs that are there already are kept, so a killed job resumes; a folder made with other settings is refused.
void generate_drops(const Generation& job, const std::filesystem::path& directory, const RunWritten& written = {});

}  // namespace muslin
