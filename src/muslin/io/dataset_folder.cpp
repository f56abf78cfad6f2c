#include <algorithm>

#include "muslin/io/dataset.hpp"
#include "muslin/mesh/error.hpp"

namespace muslin {

std::vector<std::filesystem::path> runs_under(const std::filesystem::path& path) {
  namespace fs = std::filesystem;
  if (!fs::exists(path)) throw Error("{}: no such file or folder", path.string());
  if (!fs::is_directory(path)) return {path};
  std::vector<fs::path> runs;
  for (const auto& entry : fs::recursive_directory_iterator(path, fs::directory_options::follow_directory_symlink)) {
    const std::string name = entry.path().filename();
    // Hidden files are unfinished outputs, or the litter of other systems.
    const bool is_run =
        name.ends_with(".npz") && !name.starts_with('.') && name.find("_processed_cloth") == std::string::npos;
    if (is_run && entry.is_regular_file()) runs.push_back(entry.path());
  }
  std::sort(runs.begin(), runs.end());
  return runs;
}

}  // namespace muslin
