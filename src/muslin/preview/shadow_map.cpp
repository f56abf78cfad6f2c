#include "muslin/preview/shadow_map.hpp"

#include "muslin/preview/raster.hpp"

namespace muslin {
namespace {

// A point is lifted off its surface by a little more than the filter reaches, so that it never shadows itself.
constexpr double kLift = 2.5;       // pixels
constexpr double kDepthBias = 1.0;  // pixels

}  // namespace

ShadowMap::ShadowMap(const View& from_light, const Mesh& scene, const View& camera)
    : width_(from_light.width), last_corner_(from_light.width - 3, from_light.height - 3) {
  const Eigen::Affine3d to_corner = Eigen::Translation3d(-1.5, -1.5, -kDepthBias) * from_light.to_pixels;
  from_camera_ = (to_corner * camera.to_pixels.inverse()).matrix().cast<float>();
  lift_.setZero();
  lift_.topLeftCorner<3, 3>() = (kLift * from_light.pixel_size * from_light.to_pixels.linear()).cast<float>();

  const Rasteriser rasteriser(from_light, scene);
  depth_.reserve(static_cast<size_t>(width_) * from_light.height);
  for (int number = 0; number < rasteriser.bands(); ++number) {
    const Raster band = rasteriser.band(number);
    depth_.insert(depth_.end(), band.depth.begin(), band.depth.begin() + static_cast<ptrdiff_t>(band.rows) * width_);
  }
}

}  // namespace muslin
