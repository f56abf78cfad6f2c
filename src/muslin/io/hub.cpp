#include "muslin/io/hub.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <vector>

#include "muslin/io/python.hpp"
#include "muslin/mesh/error.hpp"

namespace muslin {
namespace {

// Prints the file's place, or why it has none.
constexpr const char* kDownload = R"(
import sys
try:
    from huggingface_hub import hf_hub_download
    print(hf_hub_download(sys.argv[1], sys.argv[2]), end="")
except Exception as error:
    print(error, error.__cause__ or "", end="")
    sys.exit(1)
)";

struct Outcome {
  bool succeeded;
  std::string output;
};

// No shell reads the words.
Outcome run_program(std::vector<const char*> words) {
  words.push_back(nullptr);
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) throw std::system_error(errno, std::generic_category());
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
  pid_t child = 0;
  const int error = posix_spawn(&child, words[0], &actions, nullptr, const_cast<char**>(words.data()), environ);
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);

  std::string output;
  std::array<char, 4096> piece{};
  for (ssize_t count = 0; (count = read(ends[0], piece.data(), piece.size())) > 0;) output.append(piece.data(), count);
  close(ends[0]);
  if (error != 0) return {false, fmt::format("cannot run {}: {}", words[0], std::generic_category().message(error))};
  int status = 0;
  waitpid(child, &status, 0);
  return {status == 0, output};
}

}  // namespace

std::filesystem::path local_file(const std::string& name) {
  if (!name.starts_with(kHubPrefix)) return name;
  const size_t owner_end = name.find('/');
  const size_t repository_end = owner_end == std::string::npos ? owner_end : name.find('/', owner_end + 1);
  if (repository_end == std::string::npos || name.ends_with('/')) throw Error("{}: write hf:OWNER/REPO/FILE", name);
  const std::string repository = name.substr(kHubPrefix.size(), repository_end - kHubPrefix.size());
  const std::string file = name.substr(repository_end + 1);
  // Isolated, so that Python imports nothing from the user's working folder.
  const Outcome outcome =
      run_program({python_program().c_str(), "-I", "-c", kDownload, repository.c_str(), file.c_str()});
  if (!outcome.succeeded) throw Error("{}: cannot fetch it: {}", name, outcome.output);
  return outcome.output;
}

}  // namespace muslin
