#include "muslin/preview/shader.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace muslin {
namespace {

using Colour = Shader::Colour;
using Eigen::Vector4f;

// Cosines of the angles between faces past which an edge is drawn sharp: 100 and 35 degrees.
constexpr float kClothCrease = -0.174F, kColliderCrease = 0.819F;

const Colour kClothFront(0.74, 0.14, 0.09, 0);
const Colour kClothBack(0.92, 0.62, 0.20, 0);
const Colour kCollider(0.26, 0.37, 0.48, 0);
const Colour kGround(0.76, 0.76, 0.75, 0);
const Colour kBackground(0.80, 0.81, 0.83, 0);
const Colour kSunlight(0.70, 0.69, 0.66, 0);
const Colour kSkylight(0.36, 0.36, 0.38, 0);
const Colour kFillLight(0.26, 0.26, 0.27, 0);

// Zero if it has none.
Vector4f direction_of(const Vec3& vector) {
  const double per_length = 1 / vector.norm();
  if (!std::isnormal(per_length)) return Vector4f::Zero();
  return (per_length * Eigen::Vector4d(vector.x(), vector.y(), vector.z(), 0)).cast<float>();
}

}  // namespace

Shader::Shader(const Stage& stage, const Mesh& mesh, const Rasteriser& rasteriser)
    : stage_(stage),
      mesh_(mesh),
      rasteriser_(rasteriser),
      toward_eye_(direction_of(stage.camera.toward_eye)),
      toward_sun_(direction_of(stage.sun.toward_eye)),
      ground_top_(bounds(mesh.vertices).min().y() + stage.camera.pixel_size),
      sun_(stage.sun, mesh, stage.camera),
      sky_(stage.sky, mesh, stage.camera),
      face_normals_(mesh.triangles.size()),
      colours_(mesh.triangles.size()),
      facets_(mesh.triangles.size()) {
  for (int t = 0; t < std::ssize(mesh.triangles); ++t)
    face_normals_[t] = direction_of(area_normal(mesh.vertices, mesh.triangles[t]));
  for (int t = 0; t < std::ssize(mesh.triangles); ++t) colours_[t] = &colour_of(t);
}

// Files do not say what is ground, so it is whatever lies flat at the bottom of the scene.
const Colour& Shader::colour_of(int triangle) const {
  if (std::cmp_less(triangle, stage_.cloth_triangles)) return is_front(triangle) ? kClothFront : kClothBack;
  const auto is_low = [&](int vertex) { return mesh_.vertices[vertex].y() <= ground_top_; };
  return std::ranges::all_of(mesh_.triangles[triangle], is_low) ? kGround : kCollider;
}

// Each corner averages the faces around its vertex that meet its own face without a crease.
Shader::Facet Shader::facet_of(int triangle, int x, int y) const {
  const float crease = std::cmp_less(triangle, stage_.cloth_triangles) ? kClothCrease : kColliderCrease;
  Eigen::Matrix<float, 4, 3> corners;
  for (int corner = 0; corner < 3; ++corner) {
    Vector4f sum = Vector4f::Zero();
    for (const int other : stage_.faces_around[mesh_.triangles[triangle][corner]])
      sum += static_cast<float>(face_normals_[other].dot(face_normals_[triangle]) > crease) * face_normals_[other];
    corners.col(corner) = (is_front(triangle) ? 1 : -1) * sum.normalized();
  }
  const ScreenWeights weights = rasteriser_.weights_of(triangle);
  return {x, y, corners * weights.at_pixel(x, y).cast<float>(), corners * weights.per_column().cast<float>(),
          corners * weights.per_row().cast<float>()};
}

Colour Shader::sample(const Raster& band, int x, int y) {
  const int index = y * stage_.camera.width + x, t = band.triangle[index];
  if (t == Raster::kNothing) return kBackground;
  y += band.top;
  const Facet& facet = facets_[t] ? *facets_[t] : facets_[t].emplace(facet_of(t, x, y));
  const Vector4f normal =
      (facet.normal + (x - facet.x) * facet.per_column + (y - facet.y) * facet.per_row).normalized();
  const Vector4f point(static_cast<float>(x) + 0.5F, static_cast<float>(y) + 0.5F, band.depth[index], 1);

  const float sun = std::max(normal.dot(toward_sun_), 0.0F) * sun_.light_at(point, normal);
  const float sky = (0.65F + 0.35F * normal.y()) * (0.4F + 0.6F * sky_.light_at(point, normal));
  const float fill = std::max(normal.dot(toward_eye_), 0.0F);  // from the eye, so no fold is left black
  return *colours_[t] * (sun * kSunlight + sky * kSkylight + fill * kFillLight);
}

}  // namespace muslin
