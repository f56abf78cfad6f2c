#include "muslin/preview/gif.hpp"

#include <gif_lib.h>

#include <memory>

#include "muslin/io/file.hpp"
#include "muslin/mesh/error.hpp"
#include "muslin/mesh/parallel.hpp"
#include "muslin/preview/renderer.hpp"

namespace muslin {
namespace {

constexpr int kWidth = 480, kHeight = 384;
constexpr double kPictureTime = 0.05;  // s; a GIF counts hundredths
constexpr int kUnchanged = 255;        // the transparent index
constexpr size_t kPicturesAtOnce = 8, kPalettePictures = 4;

// One palette for the whole run, so that a colour never flickers.
class Palette {
 public:
  Palette(const Renderer& renderer, size_t frames) : index_of_(1 << 18, -1) {
    std::array<std::vector<GifByteType>, 3> channels;
    for (size_t i = 0; i < kPalettePictures; ++i) {
      for (const Pixel& pixel : renderer.draw(i * (frames - 1) / (kPalettePictures - 1)).pixels) {
        for (int c = 0; c < 3; ++c) channels[c].push_back(pixel[c]);
      }
    }
    std::vector<GifByteType> unused(channels[0].size());
    int count = kUnchanged;
    GifQuantizeBuffer(kWidth, kHeight * kPalettePictures, &count, channels[0].data(), channels[1].data(),
                      channels[2].data(), unused.data(), colours.data());
    count_ = count;
  }

  GifByteType operator()(const Pixel& pixel) {
    int& index = index_of_[(pixel[0] >> 2) << 12 | (pixel[1] >> 2) << 6 | pixel[2] >> 2];
    const auto distance = [&](const GifColorType& c) {
      return Eigen::Vector3i(c.Red - pixel[0], c.Green - pixel[1], c.Blue - pixel[2]).squaredNorm();
    };
    if (index < 0)
      index = static_cast<int>(std::ranges::min_element(colours.begin(), colours.begin() + count_, {}, distance) -
                               colours.begin());
    return static_cast<GifByteType>(index);
  }

  std::array<GifColorType, 256> colours{};

 private:
  int count_ = 0;
  std::vector<int> index_of_;  // by six bits of each channel
};

int write_to_stream(GifFileType* gif, const GifByteType* bytes, int size) {
  return static_cast<std::ostream*>(gif->UserData)->write(reinterpret_cast<const char*>(bytes), size) ? size : 0;
}

void put_looping(GifFileType* gif) {
  const std::array<GifByteType, 3> forever{1, 0, 0};
  EGifPutExtensionLeader(gif, APPLICATION_EXT_FUNC_CODE);
  EGifPutExtensionBlock(gif, 11, "NETSCAPE2.0");
  EGifPutExtensionBlock(gif, forever.size(), forever.data());
  EGifPutExtensionTrailer(gif);
}

// Writes only the box that holds the pixels that are not kUnchanged.
void put_picture(GifFileType* gif, std::vector<GifByteType>& changes, int hundredths) {
  const GraphicsControlBlock control{DISPOSE_DO_NOT, false, hundredths, kUnchanged};
  std::array<GifByteType, 4> bytes{};
  EGifPutExtension(gif, GRAPHICS_EXT_FUNC_CODE, static_cast<int>(EGifGCBToExtension(&control, bytes.data())),
                   bytes.data());
  const auto row = [&](int y) { return &changes[static_cast<size_t>(y) * kWidth]; };
  Eigen::AlignedBox2i box;
  for (int y = 0; y < kHeight; ++y) {
    const std::string_view line(reinterpret_cast<const char*>(row(y)), kWidth);
    const size_t first = line.find_first_not_of(static_cast<char>(kUnchanged));
    if (first == std::string_view::npos) continue;
    box.extend(Eigen::Vector2i(first, y));
    box.extend(Eigen::Vector2i(line.find_last_not_of(static_cast<char>(kUnchanged)), y));
  }
  if (box.isEmpty()) box.extend(Eigen::Vector2i(0, 0));
  const int left = box.min().x(), top = box.min().y(), width = box.sizes().x() + 1, height = box.sizes().y() + 1;
  EGifPutImageDesc(gif, left, top, width, height, /*GifInterlace=*/false, nullptr);
  for (int y = top; y < top + height; ++y) EGifPutLine(gif, row(y) + left, width);
}

}  // namespace

// giflib fails only when the stream does, which the commit reports.
void write_gif(const std::filesystem::path& path, const Trajectory& run) {
  const Renderer renderer(run, kWidth, kHeight);
  Palette palette(renderer, run.cloth.size());
  const auto stride = static_cast<size_t>(std::clamp(std::round(kPictureTime / run.dt), 1.0, 1e9));
  const int hundredths = static_cast<int>(std::min(6e4, std::round(100 * static_cast<double>(stride) * run.dt)));

  OutputFile file(path);
  const auto close = [](GifFileType* opened) { EGifCloseFile(opened, nullptr); };
  std::unique_ptr<GifFileType, decltype(close)> gif(EGifOpen(&file.stream(), write_to_stream, nullptr));
  if (!gif) throw std::bad_alloc();
  EGifSetGifVersion(gif.get(), /*gif89=*/true);
  const ColorMapObject colours{256, 8, false, palette.colours.data()};
  EGifPutScreenDesc(gif.get(), kWidth, kHeight, 8, 0, &colours);
  put_looping(gif.get());

  std::vector<GifByteType> shown(size_t{kWidth} * kHeight, kUnchanged);
  const size_t count = run_count(run.cloth.size(), stride);
  for (size_t first = 0; first < count; first += kPicturesAtOnce) {
    std::vector<Image> pictures(std::min(kPicturesAtOnce, count - first), Image(0, 0));
    parallel_jobs(pictures.size(), [&](size_t i) { pictures[i] = renderer.draw((first + i) * stride); });
    for (const Image& picture : pictures) {
      std::vector<GifByteType> changes(shown.size());
      for (size_t i = 0; i < shown.size(); ++i) {
        const GifByteType index = palette(picture.pixels[i]);
        changes[i] = std::exchange(shown[i], index) == index ? kUnchanged : index;
      }
      put_picture(gif.get(), changes, hundredths);
    }
  }
  gif.reset();
  file.commit();
}

}  // namespace muslin
