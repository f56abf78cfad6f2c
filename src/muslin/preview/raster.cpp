#include "muslin/preview/raster.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace muslin {
namespace {

// Triangles overlap by this much weight, so that rounding opens no crack along a shared edge.
constexpr double kOverlap = 1e-9;

// The pixels whose centres lie from low to high, as a half-open range within the image.
std::pair<int, int> pixel_range(double low, double high, int size) {
  const auto within = [size](double pixel) { return static_cast<int>(std::clamp<double>(pixel, 0, size)); };
  return {within(std::ceil(low - 0.5)), within(std::floor(high + 0.5))};
}

// The columns of one row where all three weights are positive, given their values in column 0.
std::pair<int, int> covered_columns(const Vec3& first, const Vec3& per_column, int width) {
  double low = 0;
  double high = width;
  for (int i = 0; i < 3; ++i) {
    const double crossing = 0.5 - (first[i] + kOverlap) / per_column[i];
    if (per_column[i] > 0) low = std::max(low, crossing);
    if (per_column[i] < 0) high = std::min(high, crossing);
  }
  return pixel_range(low, high, width);
}

}  // namespace

ScreenWeights::ScreenWeights(const Vec3& a, const Vec3& b, const Vec3& c) : origin_(a.head<2>()) {
  const Vec2 ab = (b - a).head<2>();
  const Vec2 ac = (c - a).head<2>();
  slopes_ << ab.y() - ac.y(), ac.x() - ab.x(), ac.y(), -ac.x(), -ab.y(), ab.x();
  slopes_ /= ab.x() * ac.y() - ab.y() * ac.x();
}

Raster::Raster(const View& view, std::span<const Vec3> points, const Triangles& triangles)
    : depth(static_cast<size_t>(view.width) * view.height, std::numeric_limits<float>::infinity()),
      triangle(depth.size(), kNothing) {
  Points screen(points.size());
  std::ranges::transform(points, screen.begin(), [&](const Vec3& point) { return view.to_pixels * point; });

  for (int t = 0; t < std::ssize(triangles); ++t) {
    const Vec3& a = screen[triangles[t][0]];
    const Vec3& b = screen[triangles[t][1]];
    const Vec3& c = screen[triangles[t][2]];
    const ScreenWeights weights(a, b, c);
    if (!weights.covers_area()) continue;
    const Vec3 depths(a.z(), b.z(), c.z());
    const double depth_per_column = weights.per_column().dot(depths);
    const auto [top, bottom] =
        pixel_range(std::min({a.y(), b.y(), c.y()}), std::max({a.y(), b.y(), c.y()}), view.height);
    for (int y = top; y < bottom; ++y) {
      const Vec3 first = weights.at_pixel(0, y);
      const double first_depth = first.dot(depths);
      const auto [left, right] = covered_columns(first, weights.per_column(), view.width);
      for (int x = left; x < right; ++x) {
        const int pixel = y * view.width + x;
        const auto z = static_cast<float>(first_depth + x * depth_per_column);
        if (z < depth[pixel]) {
          depth[pixel] = z;
          triangle[pixel] = t;
        }
      }
    }
  }
}

}  // namespace muslin
