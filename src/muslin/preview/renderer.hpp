#pragma once

#include "muslin/preview/image.hpp"
#include "muslin/preview/view.hpp"

namespace muslin {

// Draws frames of one run, all from the same three-quarter view. The run must outlive it.
class Renderer {
 public:
  Renderer(const Trajectory& run, int width, int height);

  Image draw(size_t frame) const;

 private:
  const Trajectory& run_;
  View camera_;
  View sun_;
  View sky_;
};

}  // namespace muslin
