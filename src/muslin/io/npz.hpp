#pragma once

#include <algorithm>
#include <filesystem>
#include <functional>
#include <limits>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "muslin/io/shape.hpp"

struct zip;

namespace muslin {

// Part of an array's first axis.
struct Rows {
  int64_t first = 0;
  int64_t count = std::numeric_limits<int64_t>::max();  // or as many as there are

  Rows within(int64_t size) const {
    const int64_t start = std::min(first, size);
    return {start, std::min(count, size - start)};
  }
};

using RowVisitor = std::function<void(std::span<const float>)>;

// The numeric arrays of a NumPy .npz archive. Use a reader from one thread at a time.
class NpzReader {
 public:
  explicit NpzReader(const std::filesystem::path& path);

  std::vector<std::string> names() const;
  bool has(const std::string& name) const;
  Shape shape(const std::string& name) const;

  // The values in row-major order, whatever their type and order in the file. T is float, double, int32_t, int64_t or
  // uint8_t; a value that an integer T cannot hold exactly is an error.
  template <class T>
  std::vector<T> read(const std::string& name) const;

  // The same, holding only one row at a time, unless the array is in Fortran order. Only a visit to all the
  // rows can test the archive's checksum.
  void visit_rows(const std::string& name, Rows rows, const RowVisitor& visit) const;

 private:
  std::filesystem::path path_;
  std::unique_ptr<zip, void (*)(zip*)> archive_;
};

// An array to write, made a piece at a time so that it need never exist whole.
struct NpzArray {
  std::string name;
  std::string type;  // NumPy's code, such as <f4
  Shape shape;
  size_t piece_count = 1;
  std::function<std::string(size_t)> piece;  // end to end, the pieces are the row-major bytes
};

// Stored, not deflated. The same arrays give the same bytes.
void write_npz(const std::filesystem::path& path, const std::vector<NpzArray>& arrays);

}  // namespace muslin
