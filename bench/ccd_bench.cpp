// Times CCD on the published queries in the folder that is the last argument, and counts its wrong answers.
#include <benchmark/benchmark.h>

#include "muslin/collision/ccd.hpp"
#include "muslin/io/npz.hpp"

namespace muslin {
namespace {

void answer_queries(benchmark::State& state, PairKind kind, const std::filesystem::path& path) {
  const NpzReader file(path);
  const auto points = file.read<double>("points");
  const auto collides = file.read<uint8_t>("collides");
  std::vector<std::array<Corners, 2>> queries(collides.size());
  for (size_t i = 0; i < 8 * queries.size(); ++i) queries[i / 8][i % 8 / 4][i % 4] = Vec3(&points[3 * i]);

  std::vector<uint8_t> found(queries.size());
  while (state.KeepRunningBatch(std::ssize(queries))) {
    for (size_t i = 0; i < queries.size(); ++i) found[i] = first_impact(kind, queries[i][0], queries[i][1]) ? 1 : 0;
  }
  for (size_t i = 0; i < queries.size(); ++i) {
    state.counters["misses"] += found[i] < collides[i] ? 1 : 0;
    state.counters["false_alarms"] += found[i] > collides[i] ? 1 : 0;
  }
}

}  // namespace
}  // namespace muslin

int main(int argc, char** argv) {
  using namespace muslin;
  const std::filesystem::path folder = argv[argc - 1];
  benchmark::RegisterBenchmark("vertex_face", answer_queries, PairKind::vertex_face, folder / "vertex_face.npz");
  benchmark::RegisterBenchmark("edge_edge", answer_queries, PairKind::edge_edge, folder / "edge_edge.npz");
  benchmark::Initialize(&argc, argv);
  benchmark::RunSpecifiedBenchmarks();
}
