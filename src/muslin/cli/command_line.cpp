#include "muslin/cli/command_line.hpp"

#include <cstdio>

#include "muslin/cli/commands.hpp"

namespace muslin::cli {

int run(const std::vector<std::string>& arguments) {
  CLI::App app("Cloth simulation in which nothing passes through anything.", "muslin");
  try {
    app.set_version_flag("--version", MUSLIN_VERSION);
    app.require_subcommand(1);
    for (const auto add : {add_simulate, add_guard, add_generate, add_evaluate, add_inspect, add_convert}) add(app);
    add_train(app, arguments);
    app.parse(std::vector(arguments.rbegin(), arguments.rend()));
    return 0;
  } catch (const CLI::ParseError& error) {
    return app.exit(error);
  } catch (const std::bad_alloc&) {
    std::fputs("muslin: out of memory\n", stderr);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "muslin: %s\n", error.what());
  }
  return 1;
}

}  // namespace muslin::cli
