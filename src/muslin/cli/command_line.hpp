#pragma once

#include <string>
#include <vector>

namespace muslin::cli {

// The muslin command, given the words after its name. Returns its exit status.
int run(const std::vector<std::string>& arguments);

}  // namespace muslin::cli
