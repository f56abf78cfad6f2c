#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

namespace muslin {

using Pixel = std::array<uint8_t, 3>;  // red, green, blue

struct Image {
  Image(int width, int height, Pixel fill = {})
      : width(width), height(height), pixels(static_cast<size_t>(width) * height, fill) {}

  Pixel& at(int x, int y) { return pixels[y * width + x]; }
  const Pixel& at(int x, int y) const { return pixels[y * width + x]; }

  int width;
  int height;
  std::vector<Pixel> pixels;
};

// The part must fit.
void paste(Image& image, const Image& part, int left, int top);

// ASCII, about 16 pixels tall, cut off at the image's edges.
void draw_text(Image& image, std::string text, int left, int top, Pixel colour);

void write_png(const std::filesystem::path& path, const Image& image);

}  // namespace muslin
