#include "muslin/io/file.hpp"
#include "muslin/io/json_file.hpp"
#include "muslin/physics/material_text.hpp"
#include "muslin/preview/formats.hpp"
#include "muslin/python/bindings.hpp"
#include "muslin/simulation/authoring/read_run.hpp"
#include "muslin/simulation/authoring/scene_plan.hpp"
#include "muslin/simulation/prepare.hpp"
#include "muslin/simulation/simulate.hpp"

namespace muslin::python {
namespace {

namespace fs = std::filesystem;

template <class Work>
auto without_gil(const Work& work) {
  const nb::gil_scoped_release released;
  return work();
}

void warn(const std::string& notice) {
  const nb::gil_scoped_acquire gil;
  if (PyErr_WarnEx(PyExc_UserWarning, notice.c_str(), 2) != 0) throw nb::python_error();
}

std::pair<nb::dict, std::string> result_out(const Run& run) { return {run_out(run.trajectory), json_text(run.report)}; }

nb::dict read_file_as_run(const fs::path& path, const std::optional<std::string>& unit, std::optional<char> up,
                          const std::string& clip, std::optional<double> fps) {
  const ImportOptions options{unit ? std::optional(parse_unit(*unit)) : std::nullopt, up, {}, {}, clip, fps};
  return run_out(without_gil([&] { return read_run(path, options, warn); }));
}

void write_arrays(const fs::path& path, const nb::dict& arrays, const std::optional<nb::dict>& truth) {
  const Trajectory run = run_in(arrays), recorded = truth ? run_in(*truth) : Trajectory();
  without_gil([&] { write_run(path, run, truth ? &recorded : nullptr); });
}

Run simulate_for(Trajectory scene, std::optional<int> frames, const Options& options) {
  const size_t usual = usual_frames(scene);
  return simulate(std::move(scene), frames.value_or(usual), options, check_signals);
}

Run simulate_file(const fs::path& path, std::optional<int> frames, const Options& options) {
  if (extension_of(path) != ".toml") return simulate_for(read_run(path, {}, warn), frames, options);
  ScenePlan plan = read_scene_plan(path);
  if (frames) plan.frames = frames;
  return simulate_for(build_scene(plan, warn), plan.frames, options);
}

}  // namespace

void bind_runs(nb::module_& module) {
  module.attr("MOST_FRAMES") = kMostFrames;
  module.def("read", read_file_as_run, nb::arg(), nb::arg().none(), nb::arg().none(), nb::arg(), nb::arg().none());
  module.def("write", write_arrays, nb::arg(), nb::arg(), nb::arg().none());
  module.def(
      "simulate_file",
      [](const fs::path& path, std::optional<int> frames, const Options& options) {
        return result_out(without_gil([&] { return simulate_file(path, frames, options); }));
      },
      nb::arg(), nb::arg().none(), nb::arg());
  module.def(
      "simulate",
      [](const nb::dict& arrays, std::optional<int> frames, const Options& options) {
        Trajectory scene = run_in(arrays);
        return result_out(without_gil([&] { return simulate_for(std::move(scene), frames, options); }));
      },
      nb::arg(), nb::arg().none(), nb::arg());
  module.def("guard", [](const nb::dict& arrays) {
    Trajectory proposal = run_in(arrays);
    return result_out(without_gil([&] { return guard_trajectory(std::move(proposal), check_signals); }));
  });
  module.def("material_fields", [](const std::string& text) {
    const std::map<std::string, double> fields = parse_material(text).fields();
    return std::vector<std::pair<std::string, double>>(fields.begin(), fields.end());
  });
}

}  // namespace muslin::python
