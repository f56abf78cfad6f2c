#pragma once

#include <tiny_gltf.h>

#include <Eigen/Core>

#include "muslin/mesh/limits.hpp"

namespace muslin {

// The item at an index that the file gave.
template <class Items>
const auto& checked_item(const Items& items, double index, const char* kind) {
  if (!(index >= 0 && index < static_cast<double>(items.size())))
    throw Error("refers to {} {}, but has {}", kind, index, items.size());
  return items[static_cast<size_t>(index)];
}

// Gives a column for each element, of any component type, normalised and sparse ones included. A small file can name
// one accessor any number of times, or claim zeros that it does not hold, so all that is read counts toward one limit.
class AccessorReader {
 public:
  explicit AccessorReader(const tinygltf::Model& model) : model_(model) {}

  Eigen::MatrixXd read(int index, int components);
  Eigen::MatrixXd zeros(int components, size_t count);

 private:
  void spend(int components, size_t count);

  const tinygltf::Model& model_;
  int64_t values_left_ = kLargestHeldBytes / sizeof(double);
};

}  // namespace muslin
