#include <nanobind/nanobind.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "muslin/cli/command_line.hpp"

namespace nb = nanobind;

NB_MODULE(_core, module) {
  module.def("run_command", muslin::cli::run, nb::arg("arguments"), nb::call_guard<nb::gil_scoped_release>(),
             "Runs the muslin command in this process, and returns its exit status.");
}
