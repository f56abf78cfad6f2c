#include "muslin/training/runs.hpp"

#include "muslin/io/json_file.hpp"
#include "muslin/mesh/error.hpp"
#include "muslin/mesh/random.hpp"
#include "muslin/simulation/prepare.hpp"
#include "muslin/simulation/scene.hpp"

namespace muslin {
namespace {

namespace fs = std::filesystem;

using Parts = std::map<std::string, RunList>;

void split_by_seed(RunList runs, int seed, Parts& parts) {
  Random random(seed);
  for (int i = static_cast<int>(runs.size()) - 1; i > 0; --i) std::swap(runs[i], runs[random.integer(0, i)]);
  const size_t tenth = (runs.size() + 5) / 10;
  for (size_t i = 0; i < runs.size(); ++i)
    parts[i < tenth ? "test" : i < 2 * tenth ? "val" : "train"].push_back(runs[i]);
}

// Returns whether the file lists any of them.
bool split_by_file(const RunList& runs, const fs::path& split, Parts& parts) {
  bool any = false;
  for (const char* part : {"train", "val", "test"}) {
    const RunList listed = those_in_split(runs, split, part);
    parts[part].insert(parts[part].end(), listed.begin(), listed.end());
    any |= !listed.empty();
  }
  return any;
}

// A generated dataset has its split file beside its scenarios' folders.
Parts split_runs(const TrainingConfig& config) {
  Parts parts;
  for (const fs::path& source : config.data) {
    if (fs::is_regular_file(source)) {
      parts["train"].push_back(source);
      continue;
    }
    std::map<fs::path, RunList> by_folder;
    for (const fs::path& run : runs_under(source))
      by_folder[fs::absolute(run).lexically_normal().parent_path()].push_back(run);
    if (by_folder.empty()) throw Error("{}: holds no .npz runs; make some with muslin generate", source.string());
    for (const auto& [folder, runs] : by_folder) {
      const fs::path split = config.split.empty() ? folder.parent_path() / "split.json" : config.split;
      const bool is_listed = (!config.split.empty() || fs::exists(split)) && split_by_file(runs, split, parts);
      if (!is_listed && config.split.empty()) split_by_seed(runs, config.seed, parts);
    }
  }
  return parts;
}

}  // namespace

StoredRun::StoredRun(fs::path file) : path(std::move(file)), frames(frames_in(path)) {
  Trajectory timing = read_trajectory(path, {0, 1});
  is_at_frame_rate = has_frame_rate(timing);
  if (!is_at_frame_rate) frames = std::ssize(read().cloth);
}

Trajectory StoredRun::read(Rows wanted) const {
  Trajectory run = read_trajectory(path, is_at_frame_rate ? wanted : Rows());
  run = blaming(path, [&] { return resampled(std::move(run), kMostFrames); });
  return is_at_frame_rate ? run : excerpt(run, wanted.first, wanted.count);
}

TrainingRuns::TrainingRuns(const TrainingConfig& config, const Notice& notice) {
  Parts parts = split_runs(config);
  for (const auto& [part, list] : {std::pair("train", &train), {"val", &val}, {"test", &test}}) {
    std::ranges::sort(parts[part]);
    for (const fs::path& path : parts[part]) {
      try {
        list->emplace_back(path);
      } catch (const Error& error) {
        notice(fmt::format("passing over {}", error.what()));
      }
    }
  }
  if (train.empty()) throw Error("'data' holds no run that can be read and that the split gives to training");
}

void TrainingRuns::write_split(const fs::path& path) const {
  nlohmann::json json;
  for (const auto& [part, list] : {std::pair("train", &train), {"val", &val}, {"test", &test}}) {
    json[part] = nlohmann::json::array();
    for (const StoredRun& run : *list) {
      const std::string folder = fs::absolute(run.path).lexically_normal().parent_path().filename();
      json[part].push_back(fmt::format("{}/{}", folder, run.path.stem().string()));
      json["per_category"][folder][part].push_back(json[part].back());
    }
  }
  write_json(path, json);
}

}  // namespace muslin
