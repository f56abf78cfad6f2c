#include "muslin/preview/contact_sheet.hpp"

#include <algorithm>

#include "muslin/mesh/parallel.hpp"
#include "muslin/preview/renderer.hpp"

namespace muslin {
namespace {

constexpr int kMostTiles = 12;
constexpr int kMostColumns = 4;
constexpr int kTileWidth = 400;  // pixels
constexpr int kTileHeight = 320;
constexpr int kGutter = 4;
constexpr Pixel kPaper{255, 255, 255};
constexpr Pixel kInk{50, 54, 62};

}  // namespace

void write_contact_sheet(const std::filesystem::path& path, const Trajectory& trajectory) {
  const size_t frames = trajectory.cloth.size();
  const auto tiles = static_cast<int>(std::min<size_t>(frames, kMostTiles));
  const int rows = (tiles + kMostColumns - 1) / kMostColumns;
  const int columns = (tiles + rows - 1) / rows;
  const auto left = [](int column) { return kGutter + column * (kTileWidth + kGutter); };
  const auto top = [](int row) { return kGutter + row * (kTileHeight + kGutter); };

  const Renderer renderer(trajectory, kTileWidth, kTileHeight);
  Image sheet(left(columns), top(rows), kPaper);
  parallel_jobs(tiles, [&](size_t job) {
    const auto tile = static_cast<int>(job);
    const size_t frame = tile * (frames - 1) / std::max(tiles - 1, 1);
    Image picture = renderer.draw(frame);
    draw_text(picture, std::to_string(frame), 10, 10, kInk);
    paste(sheet, picture, left(tile % columns), top(tile / columns));
  });
  write_png(path, sheet);
}

}  // namespace muslin
