#include "muslin/collision/squeeze.hpp"

#include <unordered_map>

#include "muslin/mesh/disjoint_sets.hpp"

namespace muslin {
namespace {

// Of the pushes' total. Cloth that is pulled half way round a rod leaves 2 / pi of them uncancelled.
constexpr double kMostUncancelled = 0.5;

int some_cloth(const Contact& contact) { return std::min(contact.vertices[0], contact.vertices[3]); }

}  // namespace

std::vector<uint8_t> squeezed(std::span<const Contact> contacts, std::span<const double> pushes, int cloth_vertices) {
  DisjointSets groups(cloth_vertices);
  for (size_t c = 0; c < contacts.size(); ++c) {
    for (const int v : contacts[c].vertices) {
      if (pushes[c] > 0 && v < cloth_vertices) groups.join(v, some_cloth(contacts[c]));
    }
  }
  struct Load {
    Vec3 net = Vec3::Zero();
    double total = 0;
  };
  std::unordered_map<int, Load> loads;
  for (size_t c = 0; c < contacts.size(); ++c) {
    const Contact& contact = contacts[c];
    const int side = int{contact.vertices[0] < cloth_vertices} - int{contact.vertices[3] < cloth_vertices};
    if (side == 0 || !(pushes[c] > 0)) continue;
    Load& load = loads[groups.find(some_cloth(contact))];
    load.net += side * pushes[c] * contact.normal;
    load.total += pushes[c];
  }
  std::vector<uint8_t> marks(contacts.size(), 0);
  for (size_t c = 0; c < contacts.size(); ++c) {
    const auto load = pushes[c] > 0 ? loads.find(groups.find(some_cloth(contacts[c]))) : loads.end();
    marks[c] = load != loads.end() && load->second.net.norm() < kMostUncancelled * load->second.total;
  }
  return marks;
}

}  // namespace muslin
