#include "muslin/scenarios/dataset_folder.hpp"

#include "muslin/io/json_file.hpp"
#include "muslin/io/run_list.hpp"
#include "muslin/mesh/error.hpp"

namespace muslin {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;

constexpr const char* kCountsKey = "muslin_counts";

// What decides the runs' bytes.
json settings_of(const Generation& job) {
  json settings{
      {"seed", job.seed}, {"frames", job.frames}, {"vertices", job.vertices ? json(*job.vertices) : json("varied")}};
  const auto high = job.material.high.fields();
  for (const auto& [name, low] : job.material.low.fields()) settings["material"][name] = {low, high.at(name)};
  for (const auto& [name, mesh] : job.meshes) {
    settings["meshes"].push_back(
        {{"name", name}, {"vertices", mesh.vertices.size()}, {"triangles", mesh.triangles.size()}});
  }
  return settings;
}

}  // namespace

std::string run_name(int index) { return fmt::format("sim_{:05}", index); }

void claim_folder(const fs::path& folder, const Generation& job) {
  const fs::path path = folder / "generated.json";
  const std::string settings = json_text(settings_of(job));
  if (fs::exists(path)) {
    if (read_file(path) == settings) return;
    throw Error("{}: holds runs made with other settings, as {} shows; choose another folder", folder.string(),
                path.filename().string());
  }
  // Another shard may have claimed the folder since the look above.
  if (fs::exists(folder) && !runs_under(folder).empty() && !fs::exists(path)) {
    throw Error("{}: holds runs that Muslin did not generate; choose another folder", folder.string());
  }
  write_file(path, settings);
}

void update_split(const fs::path& directory, const Generation& job) {
  const fs::path path = directory / "split.json";
  json counts = json::object();
  if (fs::exists(path)) {
    const json earlier = json::parse(read_file(path), nullptr, false);
    if (!earlier.contains(kCountsKey))
      throw Error("{}: was not written by Muslin, and would be lost; choose another folder", path.string());
    counts = earlier[kCountsKey];
  }
  const std::string own(job.scenario->folder);
  counts[own] = std::max(job.count, counts.value(own, 0));

  const json no_runs{{"train", json::array()}, {"val", json::array()}, {"test", json::array()}};
  json split = no_runs;
  for (const auto& [folder, count] : counts.items()) {
    json& category = split["per_category"][folder] = no_runs;
    for (int index = 0; index < count; ++index) {
      const char* part = index % 10 < 8 ? "train" : index % 10 == 8 ? "val" : "test";
      category[part].push_back(fmt::format("{}/{}", folder, run_name(index)));
      split[part].push_back(category[part].back());
    }
  }
  split[kCountsKey] = counts;
  write_json(path, split);
}

}  // namespace muslin
