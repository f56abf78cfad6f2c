#pragma once

#include "muslin/preview/view.hpp"

namespace muslin {

// What a distant light reaches. Anything outside the light's view is lit.
class ShadowMap {
 public:
  ShadowMap(const View& from_light, const Mesh& scene);

  // From 0 in full shadow to 1 in full light, at a point of a surface with this unit normal.
  double light_at(const Vec3& point, const Vec3& normal) const;

 private:
  View view_;
  std::vector<float> depth_;
};

}  // namespace muslin
