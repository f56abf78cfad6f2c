#pragma once

#include "muslin/preview/view.hpp"

namespace muslin {

// The nearest triangle at the centre of each pixel in a band of rows. The lists end with a little padding.
struct Raster {
  static constexpr int kNothing = -1;

  int top, rows;
  std::vector<float> depth;   // pixels; infinite where there is nothing
  std::vector<int> triangle;  // or kNothing
};

// A triangle's barycentric weights as a function of the place on the screen.
class ScreenWeights {
 public:
  ScreenWeights(const Vec3& a, const Vec3& b, const Vec3& c);

  // False for a triangle seen edge on, or with a corner that is not finite.
  bool covers_area() const { return std::isfinite(per_column_.squaredNorm() + per_row_.squaredNorm()); }

  Vec3 at_pixel(int x, int y) const {
    return Vec3::UnitX() + (x + 0.5 - origin_.x()) * per_column_ + (y + 0.5 - origin_.y()) * per_row_;
  }
  const Vec3& per_column() const { return per_column_; }
  const Vec3& per_row() const { return per_row_; }

 private:
  Vec2 origin_;
  Vec3 per_column_, per_row_;
};

// Draws a mesh a band at a time, since a whole view would not stay in the cache. The mesh must outlive it.
class Rasteriser {
 public:
  Rasteriser(const View& view, const Mesh& mesh);

  int bands() const { return static_cast<int>(triangles_in_.size()); }
  Raster band(int number) const;

  ScreenWeights weights_of(int triangle) const;

 private:
  std::pair<int, int> rows_of(int triangle) const;

  int width_, height_;
  const Triangles& triangles_;
  Points screen_;
  std::vector<std::vector<int>> triangles_in_;  // each band
};

}  // namespace muslin
