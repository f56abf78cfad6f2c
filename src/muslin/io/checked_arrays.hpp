#pragma once

#include <algorithm>
#include <cmath>
#include <utility>

#include "muslin/io/dataset.hpp"
#include "muslin/mesh/limits.hpp"

namespace muslin {

// One axis of an expected shape: a size, or a name for a size that is free.
struct Axis {
  Axis(int64_t size) : size(size), text(std::to_string(size)) {}
  Axis(const std::string_view& name) : text(name) {}
  std::optional<int64_t> size;
  std::string text;
};

constexpr std::string_view kFrames = "frames";
constexpr std::string_view kVertices = "vertices";
constexpr std::string_view kTriangles = "triangles";

// Arrays read as the schema's types.
class CheckedArrays {
 public:
  CheckedArrays(const ArraySource& source, std::string name)
      : source_(source), name_(std::move(name)), names_(source.names()) {}

  const std::vector<std::string>& names() const { return names_; }
  bool has(const std::string& array) const { return std::ranges::count(names_, array) > 0; }

  Shape shape(const std::string& array) const {
    if (!has(array)) fail(array, "is missing");
    return source_.shape(array);
  }

  template <class T>
  std::vector<T> values(const std::string& array) const {
    std::vector<T> read;
    source_.read(array, read);
    return read;
  }

  bool is_empty(const std::string& array) const { return element_count(this->shape(array)) == 0; }

  [[noreturn]] void fail(const std::string& array, std::string_view cause) const {
    throw Error("{} {}", where(array), cause);
  }

  Shape checked_shape(const std::string& array, const std::vector<Axis>& expected) const {
    Shape shape = this->shape(array);
    const auto matches = [](int64_t size, const Axis& axis) { return axis.size.value_or(size) == size; };
    if (std::ranges::equal(shape, expected, matches)) return shape;
    std::vector<std::string> axes(expected.size());
    std::ranges::transform(expected, axes.begin(), &Axis::text);
    fail(array, fmt::format("has shape {}, not ({})", shape_text(shape), fmt::join(axes, ", ")));
  }

  std::vector<double> finite_values(const std::string& array) const {
    std::vector<double> read = values<double>(array);
    require_finite<double>(array, read, 0);
    return read;
  }

  double scalar(const std::string& array) const {
    const Shape shape = this->shape(array);
    if (element_count(shape) != 1) fail(array, fmt::format("has shape {}, not one number", shape_text(shape)));
    return finite_values(array)[0];
  }

  // The shape of an array of frames, which is within the limits.
  Shape track_shape(const std::string& array, const Axis& vertices) const {
    Shape shape = checked_shape(array, {kFrames, vertices, 3});
    if (is_empty(array)) fail(array, fmt::format("is empty: its shape is {}", shape_text(shape)));
    blaming(where(array), [&] { require_track_fits(static_cast<double>(shape[0]), static_cast<double>(shape[1])); });
    return shape;
  }

  // The last frame holds.
  Track frames(const std::string& array, const Axis& vertices, Rows rows) const {
    const Shape shape = track_shape(array, vertices);
    rows.first = std::min(rows.first, shape[0] - 1);
    Track track;
    source_.visit_rows(array, rows, [&](std::span<const float> row) {
      require_finite(array, row, (rows.first + std::ssize(track)) * std::ssize(row));
      const auto* points = reinterpret_cast<const Eigen::Vector3f*>(row.data());
      track.push_back(Frame(points, points + shape[1]));
    });
    return track;
  }

  Triangles triangles(const std::string& array, size_t vertex_count) const {
    if (is_empty(array)) return {};
    const int64_t count = checked_shape(array, {kTriangles, 3})[0];
    blaming(where(array), [&] { require_at_most(static_cast<double>(count), kMostTriangles, kTriangles); });
    const std::vector<int32_t> corners = indices(array, vertex_count, 3);
    Triangles triangles(count);
    for (size_t i = 0; i < corners.size(); ++i) triangles[i / 3][i % 3] = corners[i];
    return triangles;
  }

  // Empty if it is absent.
  std::vector<int> vertex_list(const std::string& array, size_t vertex_count) const {
    if (!has(array) || is_empty(array)) return {};
    const int64_t count = checked_shape(array, {kVertices})[0];
    blaming(where(array), [&] { require_at_most(static_cast<double>(count), kMostVertices, kVertices); });
    return indices(array, vertex_count, 1);
  }

 private:
  std::string where(const std::string& array) const { return fmt::format("{}: array '{}'", name_, array); }

  // `first` is the place of these values in the whole array.
  template <class T>
  void require_finite(const std::string& array, std::span<const T> values, int64_t first) const {
    const auto bad = std::ranges::find_if(values, [](T value) { return !std::isfinite(static_cast<float>(value)); });
    if (bad == values.end()) return;
    Shape index = shape(array);
    int64_t rest = first + (bad - values.begin());
    for (auto axis = index.rbegin(); axis != index.rend(); ++axis) {
      const int64_t size = std::exchange(*axis, rest % *axis);
      rest /= size;
    }
    const char* what = std::isnan(*bad) ? "a NaN" : "a value too large for float32";
    fail(array, fmt::format("holds {} at [{}]", what, fmt::join(index, ", ")));
  }

  std::vector<int32_t> indices(const std::string& array, size_t vertex_count, size_t columns) const {
    std::vector<int32_t> values = this->values<int32_t>(array);
    for (size_t i = 0; i < values.size(); ++i) {
      if (values[i] < 0 || std::cmp_greater_equal(values[i], vertex_count)) {
        fail(array, fmt::format("refers to vertex {} in row {}, but there are {} vertices, counted from 0", values[i],
                                i / columns, vertex_count));
      }
    }
    return values;
  }

  const ArraySource& source_;
  std::string name_;
  std::vector<std::string> names_;
};

}  // namespace muslin
