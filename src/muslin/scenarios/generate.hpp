#pragma once

#include <filesystem>
#include <functional>
#include <optional>

#include "muslin/scenarios/scenario.hpp"

namespace muslin {

// Each field is drawn between its two values: evenly in the logarithm, or plainly evenly if the lower is zero.
struct MaterialRange {
  Material low, high;
};

struct Generation {
  const Scenario* scenario = &kDrop;
  uint64_t seed = 0;
  int count = 1;
  std::optional<int> vertices{};  // roughly; by default it varies from run to run, as in the dataset
  int frames = 240;
  int shard = 0, shards = 1;  // this job makes the runs whose index leaves this remainder
  MaterialRange material{};
  std::vector<std::pair<std::string, Mesh>> meshes{};  // the user's own, by name, to use in place of procedural ones
};

struct GenerationReport {
  int kept = 0;
  int rejected = 0;  // scenes that were put aside for another
  int failed = 0;    // runs for which every scene was
};

// Each is called from one thread at a time.
struct GenerationListener {
  std::function<void(const std::string& news)> on_run = [](const std::string&) {};
  std::function<void(double share_done)> on_frame = [](double) {};
};

// Simulates scenes with the reference engine into the scenario's folder under `directory`, one run to a thread, and
// lists them in its split.json. Runs that are there already are kept, so a killed job resumes; a folder made with other
// settings is refused.
GenerationReport generate(const Generation& job, const std::filesystem::path& directory,
                          const GenerationListener& listener = {});

}  // namespace muslin
