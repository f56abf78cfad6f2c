#pragma once

#include <filesystem>
#include <functional>
#include <optional>

#include "muslin/physics/material_text.hpp"
#include "muslin/scenarios/scenario.hpp"

namespace muslin {

struct Generation {
  const Scenario* scenario = &kDrop;
  uint64_t seed = 0;
  int count = 1;
  std::optional<int> vertices{};  // roughly; by default it varies from run to run, as in the dataset
  int frames = 240;
  int shard = 0, shards = 1;  // this job makes the runs whose index leaves this remainder
  MaterialRange material{};   // each field is drawn evenly in the logarithm, or plainly evenly if it starts at zero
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
