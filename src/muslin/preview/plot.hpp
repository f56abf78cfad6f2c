#pragma once

#include <filesystem>
#include <map>
#include <vector>

namespace muslin {

// A PNG of named curves over the frames from 0, on an axis that starts at 0.
void write_plot(const std::filesystem::path& path, const std::string& title,
                const std::map<std::string, std::vector<double>>& curves);

}  // namespace muslin
