#include "muslin/scenarios/generate.hpp"

#include <mutex>

#include "muslin/io/dataset.hpp"
#include "muslin/io/file.hpp"
#include "muslin/io/run_list.hpp"
#include "muslin/mesh/error.hpp"
#include "muslin/mesh/parallel.hpp"
#include "muslin/mesh/random.hpp"
#include "muslin/scenarios/drop.hpp"
#include "muslin/simulation/simulate.hpp"

namespace muslin {
namespace {

namespace fs = std::filesystem;

constexpr const char* kDropFolder = "sims_collision_all_static_1k";

void claim(const fs::path& folder, const Generation& job) {
  const std::string settings = fmt::format("seed = {}\nframes = {}\nvertices = {}\n", job.seed, job.frames,
                                           job.vertices ? std::to_string(*job.vertices) : "\"varied\"");
  const fs::path path = folder / "generated.toml";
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

Run simulate_drop(const Generation& job, int index) {
  const int vertices = job.vertices.value_or(Random(~job.seed, index).integer(2900, 4300));
  return simulate(drop_scene(job.seed, index, vertices), job.frames, {.engine = Engine::ipc, .model = std::nullopt});
}

}  // namespace

void generate_drops(const Generation& job, const fs::path& directory, const RunWritten& written) {
  const fs::path folder = directory / kDropFolder;
  const auto path_of = [&](int index) { return folder / fmt::format("sim_{:05}.npz", index); };
  claim(folder, job);
  std::vector<int> wanted;
  for (int index = job.shard; index < job.count; index += job.shards) {
    if (!fs::exists(path_of(index))) wanted.push_back(index);
  }

  std::mutex telling;
  auto left = static_cast<int>(wanted.size());
  parallel_jobs(wanted.size(), [&](size_t i) {
    const fs::path path = path_of(wanted[i]);
    const Run run = simulate_drop(job, wanted[i]);
    if (run.report.total_crossings() > 0)
      throw Error("{}: the solver left crossings, so it was not kept", path.string());
    write_trajectory(path, run.trajectory);
    const std::lock_guard lock(telling);
    if (written) written(path, run.report, --left);
  });
}

}  // namespace muslin
