#include "muslin/scenarios/generate.hpp"

#include <sstream>

#include "muslin/cli/commands.hpp"
#include "muslin/cli/flags.hpp"
#include "muslin/mesh/error.hpp"

namespace muslin::cli {
namespace {

struct GenerateCommand {
  std::string scenario, directory;
  std::string shard = "0/1";
  Generation job;

  void run() {
    std::istringstream words(shard);
    char slash = 0;
    words >> job.shard >> slash >> job.shards;
    if (words.fail() || !words.eof() || slash != '/' || job.shard < 0 || job.shard >= job.shards) {
      throw Error("--shard is '{}'; write I/N, with I from 0 to N - 1", shard);
    }
    Stopwatch watch;
    double spent = 0;
    int done = 0;
    generate_drops(job, directory, [&](const std::filesystem::path& path, const Report& report, int left) {
      spent += watch.lap();
      ++done;
      fmt::print(stderr, "{}: {:.0f} ms a step, {} unconverged; {} runs and about {:.0f} s left\n", path.string(),
                 report.mean_step_ms(), report.unconverged_steps, left, spent / 1e3 * left / done);
    });
  }
};

}  // namespace

void add_generate(CLI::App& app) {
  const auto state = std::make_shared<GenerateCommand>();
  CLI::App& command = *app.add_subcommand("generate", "Make ground truth with the reference engine");
  command.add_option("scenario", state->scenario, "Sheets falling on objects")
      ->required()
      ->check(CLI::IsMember({"drop"}));
  command.add_option("--count", state->job.count, "Runs in the whole dataset")
      ->check(CLI::Range(1, 100'000))
      ->capture_default_str();
  command.add_option("--seed", state->job.seed, "Each seed gives other scenes")->capture_default_str();
  command.add_option("-o,--output", state->directory, "The dataset's folder")->required();
  command.add_option("--vertices", state->job.vertices, "Roughly; by default, from 2,900 to 4,300")
      ->check(CLI::Range(16, 1'000'000));
  command.add_option("--frames", state->job.frames, "The first included")
      ->check(CLI::Range(1, kMostFrames))
      ->capture_default_str();
  command.add_option("--shard", state->shard, "I/N: make every Nth run, starting at I");
  add_threads(command);
  command.callback([state] { state->run(); });
}

}  // namespace muslin::cli
