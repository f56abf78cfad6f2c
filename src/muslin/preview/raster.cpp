#include "muslin/preview/raster.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace muslin {
namespace {

// Triangles overlap by this much weight, so that rounding opens no crack along a shared edge.
constexpr double kOverlap = 1e-9;

// Pixels are tested in whole aligned groups, which vectorises and leaves no branch for a short row to mispredict.
constexpr int kGroup = 8;

constexpr int kBandRows = 64;  // fits the second-level cache, and holds whole pixels of a picture

// The pixels whose centres lie from low to high, as a half-open range within the image.
std::pair<int, int> pixel_range(double low, double high, int size) {
  // In this order, a NaN becomes 0.
  const auto within = [size](double pixel) { return static_cast<int>(std::min<double>(size, std::max(0.0, pixel))); };
  return {within(std::ceil(low - 0.5)), within(std::floor(high + 0.5))};
}

// Where each of a triangle's sides crosses the rows, from the row `top` down.
class Outline {
 public:
  Outline(const ScreenWeights& weights, int top, int width) : width_(width) {
    const Vec3 first = weights.at_pixel(0, top);
    for (int i = 0; i < 3; ++i) {
      const double per_column = weights.per_column()[i], columns = -1 / per_column;
      const Side side{0.5 + (first[i] + kOverlap) * columns, weights.per_row()[i] * columns};
      left_[i] = per_column > 0 ? side : Side{0, 0};
      right_[i] = per_column < 0 ? side : Side{static_cast<double>(width), 0};
    }
  }

  std::pair<int, int> covered_columns(int rows_down) const {
    double low = 0, high = width_;
    for (const Side& side : left_) low = std::max(low, side.column + rows_down * side.per_row);
    for (const Side& side : right_) high = std::min(high, side.column + rows_down * side.per_row);
    return pixel_range(low, high, width_);
  }

 private:
  struct Side {
    double column, per_row;
  };

  int width_;
  std::array<Side, 3> left_, right_;
};

void draw_span(Raster& raster, int triangle, int begin, int end, float first_depth, float depth_per_column) {
  for (int group = begin & -kGroup; group < end; group += kGroup) {
    float* depths = &raster.depth[group];
    int* triangles = &raster.triangle[group];
#pragma omp simd
    for (int i = 0; i < kGroup; ++i) {
      const float z = first_depth + static_cast<float>(group + i - begin) * depth_per_column;
      const bool shows = (group + i >= begin) & (group + i < end) & (z < depths[i]);
      depths[i] = shows ? z : depths[i];
      triangles[i] = shows ? triangle : triangles[i];
    }
  }
}

}  // namespace

ScreenWeights::ScreenWeights(const Vec3& a, const Vec3& b, const Vec3& c) : origin_(a.head<2>()) {
  const double per_area = 1 / ((b.x() - a.x()) * (c.y() - a.y()) - (b.y() - a.y()) * (c.x() - a.x()));
  per_column_ = Vec3(per_area * (b.y() - c.y()), per_area * (c.y() - a.y()), per_area * (a.y() - b.y()));
  per_row_ = Vec3(per_area * (c.x() - b.x()), per_area * (a.x() - c.x()), per_area * (b.x() - a.x()));
}

Rasteriser::Rasteriser(const View& view, const Mesh& mesh)
    : width_(view.width),
      height_(view.height),
      triangles_(mesh.triangles),
      screen_(mesh.vertices.size()),
      triangles_in_((view.height + kBandRows - 1) / kBandRows) {
  std::ranges::transform(mesh.vertices, screen_.begin(), [&](const Vec3& point) { return view.to_pixels * point; });
  for (int t = 0; t < std::ssize(triangles_); ++t) {
    const auto [top, bottom] = rows_of(t);
    for (int band = top / kBandRows; top < bottom && band * kBandRows < bottom; ++band)
      triangles_in_[band].push_back(t);
  }
}

std::pair<int, int> Rasteriser::rows_of(int triangle) const {
  const auto& [a, b, c] = triangles_[triangle];
  const double ya = screen_[a].y(), yb = screen_[b].y(), yc = screen_[c].y();
  return pixel_range(std::min(ya, std::min(yb, yc)), std::max(ya, std::max(yb, yc)), height_);
}

ScreenWeights Rasteriser::weights_of(int triangle) const {
  const auto& [a, b, c] = triangles_[triangle];
  return {screen_[a], screen_[b], screen_[c]};
}

Raster Rasteriser::band(int number) const {
  Raster raster{number * kBandRows, std::min(kBandRows, height_ - number * kBandRows), {}, {}};
  raster.depth.assign(raster.rows * width_ + kGroup, std::numeric_limits<float>::infinity());
  raster.triangle.assign(raster.depth.size(), Raster::kNothing);
  for (const int t : triangles_in_[number]) {
    const ScreenWeights weights = weights_of(t);
    if (!weights.covers_area()) continue;
    const auto [first_row, end_row] = rows_of(t);
    const int top = std::max(first_row, raster.top), rows = std::min(end_row, raster.top + raster.rows) - top;
    const Outline outline(weights, top, width_);
    const auto& [a, b, c] = triangles_[t];
    const Vec3 depths(screen_[a].z(), screen_[b].z(), screen_[c].z());
    const double first_depth = weights.at_pixel(0, top).dot(depths);
    const double per_column = weights.per_column().dot(depths), per_row = weights.per_row().dot(depths);
    for (int row = 0, start = (top - raster.top) * width_; row < rows; ++row, start += width_) {
      const auto [left, right] = outline.covered_columns(row);
      draw_span(raster, t, start + left, start + right,
                static_cast<float>(first_depth + left * per_column + row * per_row), static_cast<float>(per_column));
    }
  }
  return raster;
}

}  // namespace muslin
