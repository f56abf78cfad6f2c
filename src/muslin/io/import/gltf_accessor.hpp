#pragma once

#include <tiny_gltf.h>

#include <Eigen/Core>

#include "muslin/mesh/error.hpp"

namespace muslin {

// The item at an index that the file gave.
template <class Items>
const auto& checked_item(const Items& items, double index, const char* kind) {
  if (!(index >= 0 && index < static_cast<double>(items.size())))
    throw Error("refers to {} {}, but has {}", kind, index, items.size());
  return items[static_cast<size_t>(index)];
}

// A column for each element, of any component type, normalised and sparse ones included.
Eigen::MatrixXd read_accessor(const tinygltf::Model& model, int index, int components);

}  // namespace muslin
