#include "muslin/scenarios/generate.hpp"

#include <sstream>

#include "muslin/cli/commands.hpp"
#include "muslin/cli/console.hpp"
#include "muslin/cli/flags.hpp"
#include "muslin/io/obj.hpp"
#include "muslin/mesh/error.hpp"
#include "muslin/physics/cloth.hpp"

namespace muslin::cli {
namespace {

namespace fs = std::filesystem;

// Those in the folder's props/ or garments/, if it has the one that the scenario wants, and else its own.
std::vector<std::pair<std::string, Mesh>> own_meshes(fs::path folder, const Scenario& scenario) {
  if (fs::is_directory(folder / scenario.mesh_kind)) folder /= scenario.mesh_kind;
  std::vector<std::pair<std::string, Mesh>> meshes;
  for (const fs::path& path : obj_files_in(folder)) {
    const Mesh& mesh = meshes.emplace_back(path.filename(), read_obj(path)).second;
    if (&scenario != &kDrop) blaming(path, [&] { require_areas(mesh); });
    if (!(bounds(mesh.vertices).sizes().maxCoeff() > 0)) throw Error("{}: is a single point", path.string());
  }
  return meshes;
}

struct GenerateCommand {
  std::string scenario, directory, meshes, material;
  std::string shard = "0/1";
  Generation job;

  void run() {
    std::istringstream words(shard);
    char slash = 0;
    words >> job.shard >> slash >> job.shards;
    if (words.fail() || !words.eof() || slash != '/' || job.shard < 0 || job.shard >= job.shards) {
      throw Error("--shard is '{}'; write I/N, with I from 0 to N - 1", shard);
    }
    job.scenario = find_scenario(scenario);
    job.material = blaming("--material", [&] { return parse_material_range(material); });
    if (!meshes.empty()) job.meshes = own_meshes(meshes, *job.scenario);
    if (job.vertices && !job.meshes.empty() && job.scenario != &kDrop)
      throw Error("--vertices does not apply to your own garments");
    if (job.vertices && (*job.vertices < job.scenario->fewest_vertices)) {
      throw Error("--vertices is {}; the {} scenario needs at least {}", *job.vertices, scenario,
                  job.scenario->fewest_vertices);
    }

    Pacer pacer;
    const GenerationReport report = generate(job, directory, {.on_run = print_notice, .on_frame = [&](double share) {
                                                                pacer(fmt::format("{:.0f}% done", 100 * share), share);
                                                              }});
    fmt::print(stderr, "{} runs were made, and {} scenes rejected\n", report.kept, report.rejected);
    if (report.failed > 0) {
      throw Error("{} runs were given up; {} has the reasons", report.failed,
                  (fs::path(directory) / job.scenario->folder / "rejected").string());
    }
  }
};

}  // namespace

void add_generate(CLI::App& app) {
  const auto state = std::make_shared<GenerateCommand>();
  CLI::App& command = *app.add_subcommand("generate", "Make ground truth with the reference engine");
  command
      .add_option("scenario", state->scenario,
                  "A sheet falls on a prop, a mannequin wears a garment, or a gripper lifts one")
      ->required()
      ->check(CLI::IsMember({"drop", "garment", "grasp"}));
  command.add_option("--count", state->job.count, "Runs in the whole dataset")
      ->check(CLI::Range(1, 100'000))
      ->capture_default_str();
  command.add_option("--seed", state->job.seed, "Each seed gives other scenes")->capture_default_str();
  command.add_option("-o,--output", state->directory, "The dataset's folder")->required();
  command.add_option("--vertices", state->job.vertices, "Roughly; by default, varied as in the dataset")
      ->check(CLI::Range(1, 200'000));
  command.add_option("--frames", state->job.frames, "The first included")
      ->check(CLI::Range(1, kMostFrames))
      ->capture_default_str();
  command.add_option("--meshes", state->meshes, "A folder of your own OBJ props, for drop, or garments")
      ->check(CLI::ExistingDirectory);
  command.add_option("--material", state->material, "As for simulate, or with ranges, such as friction=0.2:0.8");
  command.add_option("--shard", state->shard, "I/N: make every Nth run, starting at I");
  add_threads(command);
  command.callback([state] { state->run(); });
}

}  // namespace muslin::cli
