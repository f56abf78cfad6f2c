#include "muslin/cli/command_line.hpp"

#include <csignal>
#include <cstdio>

#include "muslin/cli/commands.hpp"
#include "muslin/cli/interruption.hpp"
#include "muslin/mesh/error.hpp"

namespace muslin::cli {
namespace {

int status_of(const std::vector<std::string>& arguments) {
  CLI::App app("Cloth simulation in which nothing passes through anything.", "muslin");
  try {
    app.set_version_flag("--version", MUSLIN_VERSION);
    app.require_subcommand(1);
    for (const auto add : {add_simulate, add_guard, add_generate, add_evaluate, add_inspect, add_convert}) add(app);
    add_train(app, arguments);
    app.parse(std::vector(arguments.rbegin(), arguments.rend()));
    if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) throw Error("cannot write to standard output");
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

}  // namespace

int run(const std::vector<std::string>& arguments) {
  std::signal(SIGXFSZ, SIG_IGN);  // a quota on file size is then an error like a full disk
  const int status = status_of(arguments);
  finish_interruption();
  return status;
}

}  // namespace muslin::cli
