#include <cstdio>

#include "muslin/cli/commands.hpp"

int main(int argc, char** argv) {
  using namespace muslin::cli;
  try {
    CLI::App app("Cloth simulation in which nothing passes through anything.", "muslin");
    app.set_version_flag("--version", MUSLIN_VERSION);
    app.require_subcommand(1);
    for (const auto add : {add_simulate, add_guard, add_generate, add_train, add_evaluate, add_inspect, add_convert})
      add(app);
    CLI11_PARSE(app, argc, argv);
  } catch (const std::bad_alloc&) {
    std::fputs("muslin: out of memory\n", stderr);
    return 1;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "muslin: %s\n", error.what());
    return 1;
  }
}
