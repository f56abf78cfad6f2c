// Times the solver's contact work on the last steps of the run that is the last argument.
#include <benchmark/benchmark.h>

#include "muslin/io/dataset.hpp"
#include "muslin/physics/candidates.hpp"
#include "muslin/physics/newton_system.hpp"
#include "muslin/simulation/setup.hpp"

int main(int argc, char** argv) {
  using namespace muslin;
  const Trajectory run = read_trajectory(argv[argc - 1]);
  const Setup setup(run);
  const size_t last = run.cloth.size() - 1;
  const Points earlier = positions_at(run, last - 2);
  const Points start = positions_at(run, last - 1);
  const Points end = positions_at(run, last);
  const double reach = setup.world.contact_reach;

  BroadPhase broad_phase(setup.surfaces);
  Candidates candidates(setup.surfaces, broad_phase, reach);
  candidates.reset(start, 0, 1);
  candidates.look_toward(start, end);
  NewtonSystem system(setup.cloth, run.dt);
  Potential potential{setup.cloth, run.dt, start};

  const auto time = [](const char* name, const auto& work) {
    benchmark::RegisterBenchmark(name, [=](benchmark::State& state) {
      while (state.KeepRunning()) state.counters["result"] = static_cast<double>(work());
    })->UseRealTime();
  };
  bool odd = false;
  // Two moves take turns, so that every search has to refit its trees.
  time("candidates", [&] {
    return (odd = !odd) ? broad_phase.pairs(earlier, start, reach).size() : broad_phase.pairs(start, end, reach).size();
  });
  time("step size", [&] { return candidates.clear_fraction(start, end); });
  time("barrier derivatives", [&] {
    potential.barriers = candidates.acting(start);
    system.assemble_contacts(potential, start);
    return potential.barriers.size();
  });
  benchmark::Initialize(&argc, argv);
  benchmark::RunSpecifiedBenchmarks();
}
