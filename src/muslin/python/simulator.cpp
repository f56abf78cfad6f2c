#include "muslin/simulation/simulator.hpp"

#include <mutex>

#include "muslin/mesh/error.hpp"
#include "muslin/mesh/parallel.hpp"
#include "muslin/mesh/repair.hpp"
#include "muslin/python/bindings.hpp"
#include "muslin/simulation/prepare.hpp"
#include "muslin/simulation/simulate.hpp"

namespace muslin::python {
namespace {

// A Simulator in the caller's numbering of vertices and pins, whatever was welded.
class Session {
 public:
  Session(Trajectory scene, const Options& options)
      : pin_count_(scene.pins.size()),
        pin_rows_(repair_cloth(scene)),
        sources_(authored_cloth(scene).sources),
        simulator_(prepared(scene, options), options) {}

  void step(std::span<const Vec3> collider, std::span<const Vec3> pins) {
    if (pins.size() != pin_count_) throw Error("there are {} pins, and {} positions for them", pin_count_, pins.size());
    Points kept;
    for (const int row : pin_rows_) kept.push_back(pins[row]);
    locked([&](Simulator& simulator) { simulator.step({collider, kept}); });
  }

  Points by_vertex(Points State::* field) {
    return locked([&](const Simulator& simulator) {
      Points values;
      values.reserve(sources_.size());
      for (const int source : sources_) values.push_back((simulator.state().*field)[source]);
      return values;
    });
  }

  // Python's threads may share one, and steps run without the GIL.
  template <class Work>
  std::invoke_result_t<Work, Simulator&> locked(const Work& work) {
    const std::lock_guard lock(mutex_);
    return work(simulator_);
  }

 private:
  static const Trajectory& prepared(Trajectory& scene, const Options& options) {
    prepare(scene, options, check_signals);
    return scene;
  }

  size_t pin_count_;
  std::vector<int> pin_rows_, sources_;
  Simulator simulator_;
  std::mutex mutex_;
};

Options options_in(bool ipc, const std::string& model, std::optional<int> relax, bool guard,
                   std::optional<double> tolerance, bool cuda) {
  const InferenceOptions inference{.device = cuda ? Device::cuda : Device::cpu};
  check_options(inference);
  return {ipc ? Engine::ipc : Engine::neural,
          model_named(ipc ? "none" : model),
          relax,
          guard,
          inference,
          {.tolerance = tolerance.value_or(IpcSettings().tolerance)}};
}

Points copy_of(const PointsIn& array) { return {points_in(array).begin(), points_in(array).end()}; }

nb::tuple state_out(Session& session) {
  State state = session.locked([](const Simulator& simulator) { return simulator.state(); });
  std::vector<int> yielded;
  Points offsets;
  for (const auto& [vertex, offset] : state.yields) {
    yielded.push_back(vertex);
    offsets.push_back(offset);
  }
  return nb::make_tuple(array_out(std::move(state.x)), array_out(std::move(state.velocity)),
                        array_out(std::move(state.memory)), yielded, array_out(std::move(offsets)));
}

void state_in(Session& session, const PointsIn& x, const PointsIn& velocity, const PointsIn& memory,
              const std::vector<int>& yielded, const PointsIn& offsets) {
  if (yielded.size() != offsets.shape(0))
    throw Error("the state has {} yielded vertices and {} offsets", yielded.size(), offsets.shape(0));
  State state{copy_of(x), copy_of(velocity), {}, copy_of(memory)};
  for (size_t i = 0; i < yielded.size(); ++i) state.yields.push_back({yielded[i], points_in(offsets)[i]});
  session.locked([&](Simulator& simulator) { simulator.restore(std::move(state)); });
}

// One to a thread; one on its own has all the threads.
void step_all(const std::vector<Session*>& sessions, const std::vector<PointsIn>& colliders,
              const std::vector<PointsIn>& pins) {
  const nb::gil_scoped_release released;
  const auto step = [&](size_t i) { sessions[i]->step(points_in(colliders.at(i)), points_in(pins.at(i))); };
  sessions.size() == 1 ? step(0) : parallel_jobs(sessions.size(), step);
}

}  // namespace

void bind_simulator(nb::module_& module) {
  nb::class_<Options>(module, "Options")
      .def(nb::new_(&options_in), nb::arg(), nb::arg(), nb::arg().none(), nb::arg(), nb::arg().none(), nb::arg());
  nb::class_<Session>(module, "Session")
      .def("__init__",
           [](Session* session, const nb::dict& arrays, const Options& options) {
             Trajectory scene = run_in(arrays);
             const nb::gil_scoped_release released;
             new (session) Session(std::move(scene), options);
           })
      .def("vertices", [](Session& session) { return array_out(session.by_vertex(&State::x)); })
      .def("velocities", [](Session& session) { return array_out(session.by_vertex(&State::velocity)); })
      .def("collider_forces",
           [](Session& session) { return array_out(session.locked(std::mem_fn(&Simulator::collider_forces))); })
      .def("state", state_out)
      .def("restore", state_in);
  module.def("step", step_all);
}

}  // namespace muslin::python
