#include "muslin/scenarios/generate.hpp"

#include <mutex>

#include "muslin/io/dataset.hpp"
#include "muslin/io/file.hpp"
#include "muslin/mesh/parallel.hpp"
#include "muslin/scenarios/dataset_folder.hpp"
#include "muslin/simulation/setup.hpp"
#include "muslin/simulation/simulate.hpp"

namespace muslin {
namespace {

namespace fs = std::filesystem;

constexpr uint64_t kMostScenes = 6;        // for one run
constexpr double kMostYield = 0.025;       // m
constexpr double kMostUnconverged = 0.05;  // of the steps

Material drawn(const MaterialRange& range, Random& random) {
  Material material = range.low;
  const auto highs = range.high.fields();
  for (const auto& [name, low] : range.low.fields()) {
    const double high = highs.at(name);
    if (high > low)
      material.set(name, std::clamp(low > 0 ? random.log_uniform(low, high) : random.uniform(low, high), low, high));
  }
  return material;
}

std::optional<std::string> fault_of(const Run& run, const Scenario& scenario) {
  const Report& report = run.report;
  if (report.total_crossings() > 0) return fmt::format("it has {} crossings", report.total_crossings());
  if (report.collider_yield.most > kMostYield) {
    return fmt::format("the collider yielded by {:.3f} m in frame {}", report.collider_yield.most,
                       report.collider_yield.frame);
  }
  if (report.unconverged_steps > kMostUnconverged * static_cast<double>(run.trajectory.cloth.size())) {
    return fmt::format("Newton stopped short in {} steps", report.unconverged_steps);
  }
  return scenario.fault(run.trajectory);
}

class Generator {
 public:
  Generator(const Generation& job, fs::path folder, const GenerationListener& listener)
      : job_(job), folder_(std::move(folder)), listener_(listener) {
    for (int index = job.shard; index < job.count; index += job.shards) {
      if (!fs::exists(path_of(index))) wanted_.push_back(index);
    }
    frames_done_.resize(wanted_.size());
  }

  GenerationReport run() {
    std::vector<fs::path> paths;
    for (const int index : wanted_) paths.push_back(path_of(index));
    remove_unfinished(folder_, paths);
    parallel_jobs(wanted_.size(), [&](size_t place) { make(place); });
    return report_;
  }

 private:
  fs::path path_of(int index) const { return folder_ / (run_name(index) + ".npz"); }

  void note_frames(size_t place, size_t done) {
    const std::lock_guard lock(telling_);
    all_frames_done_ += done - std::exchange(frames_done_[place], done);
    listener_.on_frame(static_cast<double>(all_frames_done_) / job_.frames / static_cast<double>(wanted_.size()));
  }

  void tell(int& tally, const std::string& news) {
    const std::lock_guard lock(telling_);
    ++tally;
    listener_.on_run(news);
  }

  // Returns why the scene was rejected, if it was.
  std::optional<std::string> try_scene(size_t place, uint64_t attempt) {
    const int index = wanted_[place];
    const Scenario& scenario = *job_.scenario;
    Random settings(~job_.seed, (attempt << 32) + index);
    SceneRequest request{
        job_.vertices.value_or(settings.integer(scenario.usual_vertices[0], scenario.usual_vertices[1])), job_.frames};
    request.material = drawn(job_.material, settings);
    const auto* own = job_.meshes.empty() ? nullptr : &job_.meshes[(index + attempt) % job_.meshes.size()];
    if (own != nullptr) request.mesh = &own->second;

    Run run;
    std::optional<std::string> fault;
    try {
      Random random(job_.seed, (attempt << 32) + index);
      Trajectory scene = scenario.scene(request, random);
      set_materials(scene, {&request.material, 1});
      run = simulate(std::move(scene), job_.frames, {.engine = Engine::ipc, .model = std::nullopt},
                     [&](size_t done, size_t) {
                       note_frames(place, done);
                       return true;
                     });
      fault = fault_of(run, scenario);
    } catch (const Error& error) {
      fault = error.what();
    }
    if (fault) return own != nullptr ? fmt::format("with {}, {}", own->first, *fault) : fault;
    write_trajectory(path_of(index), run.trajectory);
    tell(report_.kept,
         fmt::format("{}: {} vertices, {:.0f} ms a step, {} unconverged", path_of(index).string(),
                     run.trajectory.rest.vertices.size(), run.report.mean_step_ms(), run.report.unconverged_steps));
    return std::nullopt;
  }

  void make(size_t place) {
    const std::string name = run_name(wanted_[place]);
    std::string reasons;
    for (uint64_t attempt = 0; attempt < kMostScenes; ++attempt) {
      const std::optional<std::string> fault = try_scene(place, attempt);
      if (!fault) return;
      reasons += fmt::format("scene {}: {}\n", attempt + 1, *fault);
      write_file(folder_ / "rejected" / (name + ".txt"), reasons);
      tell(report_.rejected, fmt::format("{}: scene {} was rejected: {}", name, attempt + 1, *fault));
    }
    note_frames(place, job_.frames);
    tell(report_.failed, fmt::format("{}: was given up", name));
  }

  const Generation& job_;
  fs::path folder_;
  const GenerationListener& listener_;
  std::vector<int> wanted_;

  std::mutex telling_;  // guards what follows
  std::vector<size_t> frames_done_;
  size_t all_frames_done_ = 0;
  GenerationReport report_;
};

}  // namespace

GenerationReport generate(const Generation& job, const fs::path& directory, const GenerationListener& listener) {
  const fs::path folder = directory / job.scenario->folder;
  claim_folder(folder, job);
  update_split(directory, job);
  const GenerationReport report = Generator(job, folder, listener).run();
  // A job of another scenario that started at the same moment may have written over the first.
  update_split(directory, job);
  return report;
}

}  // namespace muslin
