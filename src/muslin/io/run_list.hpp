#pragma once

#include <filesystem>
#include <string>
#include <vector>

// The ways to name many runs at once; see docs/formats.md.
namespace muslin {

using RunList = std::vector<std::filesystem::path>;

// The .npz files in a folder and all folders below it, in order of path; or the path itself, if it is a file.
RunList runs_under(const std::filesystem::path& path);

// The runs that a text file names, one to a line, relative to its own folder.
RunList runs_listed_in(const std::filesystem::path& list);

struct SplitPart {
  RunList runs;
  size_t absent = 0;  // named by the split but not at hand, as after a partial download
};

// Those of the runs that the authors' split file puts in this part: train, val or test.
SplitPart runs_in_split(const RunList& runs, const std::filesystem::path& split, const std::string& part);

// The same, but there need be none.
RunList those_in_split(const RunList& runs, const std::filesystem::path& split, const std::string& part);

// A distinct name for each run: its path, without the extension, from the deepest folder that holds them all.
std::vector<std::string> run_names(const RunList& runs);

}  // namespace muslin
