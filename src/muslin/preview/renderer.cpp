#include "muslin/preview/renderer.hpp"

namespace muslin {
namespace {

constexpr int kSamples = 2;       // along each side of a pixel
constexpr int kSunMapSize = 640;  // pixels
constexpr int kSkyMapSize = 64;   // coarse, for a soft shade under overhangs and between folds

const Vec3 kTowardEye(0.55, 0.56, 0.84);
const Vec3 kTowardSun(-0.5, 1.0, 0.5);
const Vec3 kTowardSky(0.05, 1, 0.08);  // not quite overhead, where a view has no upright

Mesh mesh_at(const Trajectory& run, size_t frame) {
  Mesh mesh{to_points(run.cloth[frame]), run.rest.triangles, {}};
  append(mesh, {to_points(run.collider_at(frame)), run.collider_triangles, {}});
  return mesh;
}

// Turns a band of samples into pixels, shading as few as it can.
class Painter {
 public:
  Painter(Shader& shader, const Raster& band, int width)
      : shader_(shader), band_(band), image_(width, band.rows / kSamples) {}

  // Most of a picture is evenly lit floor, so only every other pixel of every other row is sure to be shaded.
  Image paint() && {
    for (int y = 0; y < image_.height; y += 2) {
      for (int x = 0; x < image_.width; x += 2) shade(x, y);
      for (int x = 1; x < image_.width; x += 2) fill_between(x, y, 1, 0);
    }
    for (int y = 1; y < image_.height; y += 2) {
      for (int x = 0; x < image_.width; ++x) fill_between(x, y, 0, 1);
    }
    return std::move(image_);
  }

 private:
  int index_of(int x, int y) const { return y * image_.width * kSamples + x; }

  // The mean of a pixel's samples. Only one that spans an outline or a crease is shaded more than once.
  void shade(int column, int row) {
    const int left = column * kSamples, top = row * kSamples;
    const Shader::Colour first = shader_.sample(band_, left, top);
    Shader::Colour sum = Shader::Colour::Zero();
    for (int y = top; y < top + kSamples; ++y) {
      for (int x = left; x < left + kSamples; ++x)
        sum += shader_.on_one_surface(band_, index_of(left, top), index_of(x, y)) ? first : shader_.sample(band_, x, y);
    }
    // A square root is close enough to the sRGB curve.
    const Shader::Colour levels = ((sum / (kSamples * kSamples)).min(1).sqrt() * 255).rint();
    for (int c = 0; c < 3; ++c) image_.at(column, row)[c] = static_cast<uint8_t>(levels[c]);
  }

  // A pixel between two equal ones on its own triangle is like them, since no shadow is sharp enough to fit in it.
  void fill_between(int column, int row, int across, int down) {
    if (column + across == image_.width || row + down == image_.height) return shade(column, row);
    const Pixel &before = image_.at(column - across, row - down), &after = image_.at(column + across, row + down);
    const int* first = &band_.triangle[index_of(column * kSamples, row * kSamples)];
    const int step = index_of(across * kSamples, down * kSamples);
    bool is_even = first[-step] == *first && first[step] == *first;
    for (int sample = 1; sample < kSamples * kSamples; ++sample)
      is_even &= first[index_of(sample % kSamples, sample / kSamples)] == *first;
    for (int c = 0; c < 3; ++c) is_even &= before[c] == after[c];
    if (!is_even) return shade(column, row);
    image_.at(column, row) = before;
  }

  Shader& shader_;
  const Raster& band_;
  Image image_;
};

}  // namespace

Renderer::Renderer(const Trajectory& run, int width, int height) : run_(run) {
  const Points subject = subject_of(run);
  stage_.camera = fit_view(subject, kTowardEye, width * kSamples, height * kSamples, 0.05);
  stage_.sun = fit_view(subject, kTowardSun, kSunMapSize, kSunMapSize, 0.1);
  stage_.sky = fit_view(subject, kTowardSky, kSkyMapSize, kSkyMapSize, 0.1);
  stage_.cloth_triangles = run.rest.triangles.size();
  const Mesh mesh = mesh_at(run, 0);
  stage_.faces_around.resize(mesh.vertices.size());
  for (int t = 0; t < std::ssize(mesh.triangles); ++t) {
    for (const int vertex : mesh.triangles[t]) stage_.faces_around[vertex].push_back(t);
  }
}

Image Renderer::draw(size_t frame) const {
  const Mesh mesh = mesh_at(run_, frame);
  const Rasteriser rasteriser(stage_.camera, mesh);
  Shader shader(stage_, mesh, rasteriser);
  Image image(stage_.camera.width / kSamples, stage_.camera.height / kSamples);
  for (int number = 0; number < rasteriser.bands(); ++number) {
    const Raster band = rasteriser.band(number);
    paste(image, Painter(shader, band, image.width).paint(), 0, band.top / kSamples);
  }
  return image;
}

}  // namespace muslin
