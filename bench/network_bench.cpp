// Times the compact network on square sheets: one correction, and one training pass forward and back.
#include <ATen/ops/randn.h>
#include <benchmark/benchmark.h>

#include "muslin/network/inference.hpp"
#include "muslin/network/network.hpp"
#include "muslin/network/runtime.hpp"

namespace muslin {
namespace {

struct Case {
  explicit Case(const benchmark::State& state) {
    set_network_threads(static_cast<int>(state.range(1)));
    const auto side = static_cast<int>(state.range(0));
    sheet = grid(side, side, 1.5, 1.5);
    features = at::randn({std::ssize(sheet.vertices), model.config().feature_count});
    // An untrained head is zero, and so would be every gradient behind it.
    for (const Tensor& parameter : model.network().parameters())
      parameter.detach().add_(at::randn(parameter.sizes()), 0.02);
  }

  Model model = Model::random(NetworkConfig::compact(), 0);
  Mesh sheet;
  Tensor features;
};

void correct(benchmark::State& state) {
  const Case c(state);
  Corrector corrector(c.model, c.sheet);
  const std::span features(c.features.data_ptr<float>(), c.features.numel());
  std::vector<float> out(3 * c.sheet.vertices.size());
  while (state.KeepRunning()) corrector.correct(features, out);
}

void forward_and_backward(benchmark::State& state) {
  const Case c(state);
  const MeshContext mesh(c.model.config(), c.sheet);
  while (state.KeepRunning()) c.model.network().forward(c.features, mesh).square().mean().backward();
}

void sizes(benchmark::internal::Benchmark* benchmark) {
  benchmark->ArgNames({"side", "threads"})->ArgsProduct({{23}, {1, 2}})->Unit(benchmark::kMillisecond);
}

BENCHMARK(correct)->Apply(sizes);
BENCHMARK(forward_and_backward)->Apply(sizes);

}  // namespace
}  // namespace muslin

BENCHMARK_MAIN();
