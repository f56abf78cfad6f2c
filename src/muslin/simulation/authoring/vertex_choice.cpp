#include "muslin/simulation/authoring/vertex_choice.hpp"

#include <regex>

#include "muslin/mesh/error.hpp"

namespace muslin {

std::vector<int> chosen_vertices(const std::vector<std::string>& choices, std::span<const Eigen::Vector3f> cloth) {
  static const std::regex kRange(R"(\s{0,20}(\d{1,9})(?:-(\d{1,9}))?\s{0,20})");
  static const std::regex kBound(R"(\s{0,20}([xyz])\s{0,20}([<>])\s{0,20}([-+]?\d{0,9}\.?\d{1,30})\s{0,20})");
  std::vector<int> chosen;
  for (const std::string& choice : choices) {
    const size_t before = chosen.size();
    if (std::smatch parts; std::regex_match(choice, parts, kRange)) {
      const int last = std::stoi(parts[parts[2].matched ? 2 : 1]);
      if (last >= std::ssize(cloth)) throw Error("{}: the cloth has {} vertices, counted from 0", choice, cloth.size());
      for (int v = std::stoi(parts[1]); v <= last; ++v) chosen.push_back(v);
    } else if (std::regex_match(choice, parts, kBound)) {
      const int axis = parts.str(1)[0] - 'x';
      const auto bound = static_cast<float>(std::stod(parts[3]));
      for (int v = 0; v < std::ssize(cloth); ++v) {
        if (parts[2] == ">" ? cloth[v][axis] > bound : cloth[v][axis] < bound) chosen.push_back(v);
      }
    } else {
      throw Error("{}: write an index, a range such as 10-19, or a bound such as 'y>1.2'", choice);
    }
    if (chosen.size() == before) throw Error("{}: that holds no vertex", choice);
  }
  std::ranges::sort(chosen);
  chosen.erase(std::unique(chosen.begin(), chosen.end()), chosen.end());
  return chosen;
}

}  // namespace muslin
