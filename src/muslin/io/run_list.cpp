#include "muslin/io/run_list.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>
#include <sstream>

#include "muslin/io/file.hpp"
#include "muslin/mesh/error.hpp"

namespace muslin {
namespace {

namespace fs = std::filesystem;

fs::path full(const fs::path& path) { return fs::absolute(path).lexically_normal(); }

// As a split file spells a run.
std::string folder_and_stem(const fs::path& run) {
  return run.parent_path().filename() / (run.extension() == ".npz" ? run.stem() : run.filename());
}

std::set<std::string> names_in_split(const fs::path& split, const std::string& part) {
  std::set<std::string> names;
  const auto add = [&](const nlohmann::json& lists) {
    for (const auto& name : lists.value(part, std::vector<std::string>())) names.insert(folder_and_stem(name));
  };
  try {
    const auto json = nlohmann::json::parse(read_file(split));
    add(json);
    for (const auto& category : json.value("per_category", nlohmann::json::object())) add(category);
  } catch (const nlohmann::json::exception& error) {
    throw Error("{}: is not a split file: {}", split.string(), error.what());
  }
  return names;
}

RunList those_named(const RunList& runs, const std::set<std::string>& wanted) {
  RunList found;
  std::ranges::copy_if(runs, std::back_inserter(found),
                       [&](const fs::path& run) { return wanted.contains(folder_and_stem(full(run))); });
  return found;
}

}  // namespace

RunList runs_under(const fs::path& path) {
  if (!fs::exists(path)) throw Error("{}: no such file or folder", path.string());
  if (!fs::is_directory(path)) return {path};
  RunList runs;
  for (const auto& entry : fs::recursive_directory_iterator(path, fs::directory_options::follow_directory_symlink)) {
    const std::string name = entry.path().filename();
    // Hidden files are unfinished outputs, or the litter of other systems.
    const bool is_run = name.ends_with(".npz") && !name.starts_with('.') && !name.contains("_processed_cloth");
    if (is_run && entry.is_regular_file()) runs.push_back(entry.path());
  }
  std::sort(runs.begin(), runs.end());
  return runs;
}

RunList runs_listed_in(const fs::path& list) {
  std::string text = read_file(list);
  if (text.contains('\0')) throw Error("{}: is not UTF-8 text; save it as that", list.string());
  if (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
  std::istringstream lines(text);
  RunList runs;
  int number = 0;
  for (std::string line; std::getline(lines, line);) {
    ++number;
    constexpr const char* kPadding = " \t\r\"";
    line.erase(line.find_last_not_of(kPadding) + 1).erase(0, line.find_first_not_of(kPadding));
    if (line.empty() || line.starts_with('#')) continue;
    runs.push_back(list.parent_path() / (line.ends_with(".npz") ? line : line + ".npz"));
    if (std::error_code error; !fs::exists(runs.back(), error))
      throw Error("{}:{}: {} does not exist", list.string(), number, runs.back().string());
  }
  return runs;
}

RunList those_in_split(const RunList& runs, const fs::path& split, const std::string& part) {
  return those_named(runs, names_in_split(split, part));
}

SplitPart runs_in_split(const RunList& runs, const fs::path& split, const std::string& part) {
  const std::set<std::string> wanted = names_in_split(split, part);
  if (wanted.empty()) throw Error("{}: lists no runs under '{}'", split.string(), part);
  SplitPart result{those_named(runs, wanted)};
  std::set<std::string> found;
  for (const fs::path& run : result.runs) found.insert(folder_and_stem(full(run)));
  if (found.empty()) {
    throw Error("{}: none of its {} '{}' runs, such as {}, is among those given", split.string(), wanted.size(), part,
                *wanted.begin());
  }
  result.absent = wanted.size() - found.size();
  return result;
}

std::vector<std::string> run_names(const RunList& runs) {
  if (runs.empty()) return {};
  fs::path common = full(runs[0]).parent_path();
  for (const fs::path& run : runs) {
    while (*full(run).lexically_relative(common).begin() == "..") common = common.parent_path();
  }
  std::vector<std::string> names;
  std::set<std::string> taken;
  for (const fs::path& run : runs) {
    names.push_back(full(run).lexically_relative(common).replace_extension());
    if (!taken.insert(names.back()).second) throw Error("{}: is named twice", run.string());
  }
  return names;
}

}  // namespace muslin
