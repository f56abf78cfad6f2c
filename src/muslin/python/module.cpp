#include "muslin/cli/command_line.hpp"
#include "muslin/mesh/error.hpp"
#include "muslin/network/runtime.hpp"
#include "muslin/python/bindings.hpp"

NB_MODULE(_core, module) {
  using namespace muslin;
  using namespace muslin::python;
  nb::set_leak_warnings(false);  // Python need not free what is still in use when it exits
  const nb::exception<Error> error(module, "Error", PyExc_ValueError);
  module.attr("VERSION") = MUSLIN_VERSION;
  module.def("run_command", cli::run, WithoutGil());
  module.def("set_threads", set_network_threads);
  bind_runs(module);
  bind_simulator(module);
  bind_collision(module);
}
