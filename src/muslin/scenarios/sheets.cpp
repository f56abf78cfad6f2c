#include "muslin/scenarios/sheets.hpp"

#include <algorithm>
#include <cmath>

#include "muslin/mesh/limits.hpp"
#include "muslin/scenarios/shapes.hpp"

namespace muslin {
namespace {

constexpr int kFewestVertices = 4;
constexpr double kMostJitter = 0.24;  // cells; below a quarter, every cell stays convex

// Border vertices slide only along the border, so the outline stays a rectangle.
void jitter(Mesh& mesh, int columns, int rows, const Vec2& size, Random& random) {
  const double amount = random.uniform(0.1, kMostJitter);
  for (int v = 0; v < columns * rows; ++v) {
    const int column = v % columns;
    const int row = v / columns;
    Vec2& uv = mesh.uv[v];
    if (column > 0 && column < columns - 1) uv.x() += random.uniform(-amount, amount) / (columns - 1);
    if (row > 0 && row < rows - 1) uv.y() += random.uniform(-amount, amount) / (rows - 1);
    mesh.vertices[v] = {(uv.x() - 0.5) * size.x(), 0, (uv.y() - 0.5) * size.y()};
  }
}

}  // namespace

Mesh sheet(double width, double depth, int vertices, Tiling tiling, Random& random) {
  if (vertices < kFewestVertices || vertices > kMostClothVertices) {
    throw Error("a sheet has from {} to {} vertices, not {}", kFewestVertices, kMostClothVertices, vertices);
  }
  const auto count_along = [&](double aspect) {
    return std::max(2, static_cast<int>(std::lround(std::sqrt(vertices * aspect))));
  };
  const int columns = count_along(width / depth);
  const int rows = count_along(depth / width);
  Mesh mesh = grid(columns, rows, width, depth);
  if (tiling == Tiling::kGrid) return mesh;
  if (tiling == Tiling::kIrregular) jitter(mesh, columns, rows, {width, depth}, random);
  recut_quads(mesh, tiling == Tiling::kIrregular);
  return mesh;
}

}  // namespace muslin
