#pragma once

#include "muslin/preview/view.hpp"

namespace muslin {

// The nearest triangle at the centre of each pixel, row by row.
struct Raster {
  static constexpr int kNothing = -1;

  Raster(const View& view, std::span<const Vec3> points, const Triangles& triangles);

  std::vector<float> depth;   // pixels; infinite where there is nothing
  std::vector<int> triangle;  // or kNothing
};

// A triangle's barycentric weights as a function of the place on the screen.
class ScreenWeights {
 public:
  ScreenWeights(const Vec3& a, const Vec3& b, const Vec3& c);

  // False for a triangle seen edge on, or with a corner that is not finite.
  bool covers_area() const { return slopes_.allFinite() && origin_.allFinite(); }

  Vec3 at_pixel(int x, int y) const { return Vec3::UnitX() + slopes_ * (Vec2(x + 0.5, y + 0.5) - origin_); }
  Vec3 per_column() const { return slopes_.col(0); }

 private:
  Vec2 origin_;
  Eigen::Matrix<double, 3, 2> slopes_;
};

}  // namespace muslin
