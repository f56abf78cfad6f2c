#pragma once

#include "muslin/preview/view.hpp"

namespace muslin {

// What a distant light reaches, of what a camera sees. Anything outside the light's view is lit.
class ShadowMap {
 public:
  ShadowMap(const View& from_light, const Mesh& scene, const View& camera);

  // From 0 in full shadow to 1 in full light, at a point (x, y, depth, 1) in the camera's pixels, of a surface whose
  // unit normal in the world is (x, y, z, 0).
  float light_at(const Eigen::Vector4f& point, const Eigen::Vector4f& normal) const {
    const Eigen::Vector4f p = from_camera_ * point + lift_ * normal;
    if (!(p.x() >= 0 && p.y() >= 0 && p.x() < last_corner_.x() && p.y() < last_corner_.y())) return 1;
    const auto x = static_cast<int>(p.x()), y = static_cast<int>(p.y());
    const auto lit = [&](int row) -> Eigen::Array4f {
      return (Eigen::Array4f(&depth_[(y + row) * width_ + x]) - p.z()).max(0).min(1);
    };
    // A box three pixels wide, which covers parts of the first and last of four.
    const float across = p.x() - static_cast<float>(x), down = p.y() - static_cast<float>(y);
    const Eigen::Array4f columns = (1 - down) * lit(0) + lit(1) + lit(2) + down * lit(3);
    return (columns * (Eigen::Array4f(1, 1, 1, 0) + across * Eigen::Array4f(-1, 0, 0, 1))).sum() * (1.0F / 9);
  }

 private:
  int width_;
  Eigen::Vector2f last_corner_;  // that the box can have
  Eigen::Matrix4f from_camera_, lift_;
  std::vector<float> depth_;
};

}  // namespace muslin
