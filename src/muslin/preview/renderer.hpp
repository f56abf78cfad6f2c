#pragma once

#include "muslin/preview/image.hpp"
#include "muslin/preview/shader.hpp"

namespace muslin {

// Draws frames of one run, all from the same three-quarter view. The run must outlive it.
class Renderer {
 public:
  Renderer(const Trajectory& run, int width, int height);

  Image draw(size_t frame) const;

 private:
  const Trajectory& run_;
  Stage stage_;
};

}  // namespace muslin
