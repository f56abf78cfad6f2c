#pragma once

#include <string>

#include "muslin/mesh/trajectory.hpp"

namespace muslin {

// Each choice is an index, a range such as 10-19, or a bound such as y>1.2. The result is sorted.
std::vector<int> chosen_vertices(const std::vector<std::string>& choices, std::span<const Eigen::Vector3f> cloth);

}  // namespace muslin
