#include "muslin/preview/plot.hpp"

#include <fmt/format.h>

#include <cmath>

#include "muslin/mesh/mesh.hpp"
#include "muslin/preview/image.hpp"

namespace muslin {
namespace {

constexpr int kWidth = 900, kHeight = 520;                         // pixels
constexpr int kLeft = 80, kRight = 870, kTop = 50, kBottom = 460;  // of the axes
constexpr Pixel kAxisInk{50, 54, 62}, kGridInk{226, 228, 232};
constexpr std::array<Pixel, 6> kColours{
    {{0, 114, 178}, {213, 94, 0}, {0, 158, 115}, {204, 121, 167}, {230, 159, 0}, {86, 180, 233}}};

// Round ticks from 0 to at least `most`.
struct Scale {
  explicit Scale(double most) {
    const double power = std::pow(10, std::floor(std::log10(most / 5)));
    tick = power * (most <= 8 * power ? 1 : most <= 16 * power ? 2 : most <= 40 * power ? 5 : 10);
    ticks = static_cast<int>(std::ceil(most / tick));
  }

  double share(double value) const { return value / (tick * ticks); }

  double tick;
  int ticks;
};

void draw_line(Image& image, const Vec2& from, const Vec2& to, int thickness, Pixel colour) {
  const int steps = 1 + static_cast<int>((to - from).norm());
  for (int step = 0; step <= steps; ++step) {
    const Eigen::Vector2i at = (from + (to - from) * step / steps).cast<int>();
    for (int i = 0; i < thickness * thickness; ++i) image.at(at.x() + i % thickness, at.y() + i / thickness) = colour;
  }
}

}  // namespace

void write_plot(const std::filesystem::path& path, const std::string& title,
                const std::map<std::string, std::vector<double>>& curves) {
  double last_frame = 5, highest = 1e-6;
  for (const auto& [name, values] : curves) {
    last_frame = std::max(last_frame, static_cast<double>(values.size()) - 1);
    for (const double value : values) highest = std::isfinite(value) ? std::max(highest, value) : highest;
  }
  const Scale across(last_frame), up(highest);
  const auto place = [&](double frame, double value) {
    return Vec2(std::lerp(kLeft, kRight, across.share(frame)), std::lerp(kBottom, kTop, std::fmin(1, up.share(value))));
  };

  Image image(kWidth, kHeight, {255, 255, 255});
  draw_text(image, title, kLeft, 14, kAxisInk);
  draw_text(image, "frame", (kLeft + kRight) / 2 - 30, kBottom + 34, kAxisInk);
  for (int i = 0; i <= up.ticks; ++i) {
    const Vec2 at = place(0, i * up.tick);
    draw_line(image, at, {kRight, at.y()}, 1, i == 0 ? kAxisInk : kGridInk);
    draw_text(image, fmt::format("{:.3g}", i * up.tick), 12, static_cast<int>(at.y()) - 7, kAxisInk);
  }
  for (int i = 0; i <= across.ticks; ++i) {
    const Vec2 at = place(i * across.tick, 0);
    draw_line(image, at, at + Vec2(0, 5), 1, kAxisInk);
    draw_text(image, fmt::format("{:g}", i * across.tick), static_cast<int>(at.x()) - 12, kBottom + 10, kAxisInk);
  }
  int index = 0;
  for (const auto& [name, values] : curves) {
    const Pixel colour = kColours[index % kColours.size()];
    for (int frame = 1; frame < std::ssize(values); ++frame)
      draw_line(image, place(frame - 1, values[frame - 1]), place(frame, values[frame]), 2, colour);
    draw_text(image, name, kLeft + 14, kTop + 8 + 22 * index++, colour);
  }
  write_png(path, image);
}

}  // namespace muslin
