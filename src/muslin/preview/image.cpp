#include "muslin/preview/image.hpp"

#include <stb_easy_font.h>
#include <stb_image_write.h>

#include <algorithm>

#include "muslin/io/file.hpp"
#include "muslin/mesh/error.hpp"

namespace muslin {
namespace {

// stb_easy_font draws each stroke as an upright rectangle, clockwise from its top left corner.
struct StrokeCorner {
  float x, y, z;
  uint32_t colour;
};
using Stroke = std::array<StrokeCorner, 4>;

constexpr size_t kMostStrokesPerLetter = 16;
constexpr int kTextScale = 2;

}  // namespace

void paste(Image& image, const Image& part, int left, int top) {
  for (int y = 0; y < part.height; ++y) std::copy_n(&part.at(0, y), part.width, &image.at(left, top + y));
}

void draw_text(Image& image, std::string text, int left, int top, Pixel colour) {
  std::vector<Stroke> strokes(kMostStrokesPerLetter * text.size());
  const auto capacity = static_cast<int>(raw_bytes(strokes).size());
  strokes.resize(stb_easy_font_print(0, 0, text.data(), nullptr, strokes.data(), capacity));
  const auto column = [&](float x) { return std::clamp(left + kTextScale * static_cast<int>(x), 0, image.width); };
  const auto row = [&](float y) { return std::clamp(top + kTextScale * static_cast<int>(y), 0, image.height); };
  for (const Stroke& stroke : strokes) {
    for (int y = row(stroke[0].y); y < row(stroke[2].y); ++y) {
      for (int x = column(stroke[0].x); x < column(stroke[2].x); ++x) image.at(x, y) = colour;
    }
  }
}

void write_png(const std::filesystem::path& path, const Image& image) {
  std::string png;
  const auto append = [](void* into, void* data, int size) {
    static_cast<std::string*>(into)->append(static_cast<const char*>(data), size);
  };
  if (stbi_write_png_to_func(append, &png, image.width, image.height, sizeof(Pixel), image.pixels.data(), 0) == 0) {
    throw Error("{}: cannot encode the picture", path.string());
  }
  write_file(path, png);
}

}  // namespace muslin
