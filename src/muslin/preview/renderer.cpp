#include "muslin/preview/renderer.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

#include "muslin/preview/raster.hpp"
#include "muslin/preview/shadow_map.hpp"

namespace muslin {
namespace {

using Colour = Eigen::Array3d;  // linear

constexpr int kSamples = 2;           // along each side of a pixel
constexpr int kSunMapSize = 640;      // pixels
constexpr int kSkyMapSize = 64;       // coarse, for a soft shade under overhangs and between folds
constexpr double kClothCrease = 100;  // degrees between faces, past which an edge is drawn sharp
constexpr double kColliderCrease = 35;

const Vec3 kTowardEye(0.55, 0.56, 0.84);
const Vec3 kTowardSun(-0.5, 1.0, 0.5);
const Vec3 kTowardSky(0.05, 1, 0.08);  // not quite overhead, where a view has no upright
const Colour kClothFront(0.74, 0.14, 0.09);
const Colour kClothBack(0.92, 0.62, 0.20);
const Colour kCollider(0.26, 0.37, 0.48);
const Colour kGround(0.76, 0.76, 0.75);
const Colour kBackground(0.80, 0.81, 0.83);
const Colour kSunlight(0.70, 0.69, 0.66);
const Colour kSkylight(0.36, 0.36, 0.38);
const Colour kFillLight(0.26, 0.26, 0.27);

// Cloth and collider in one mesh, the cloth first.
struct Scene {
  Mesh mesh;
  size_t cloth_triangles = 0;
  Points face_normals;
  std::vector<Mat3> corner_normals;  // a column for each corner
};

// Each corner averages the faces around its vertex that meet its own face without a crease.
std::vector<Mat3> corner_normals(const Scene& scene) {
  const Triangles& triangles = scene.mesh.triangles;
  std::vector<std::vector<int>> faces_around(scene.mesh.vertices.size());
  for (int t = 0; t < std::ssize(triangles); ++t) {
    for (const int vertex : triangles[t]) faces_around[vertex].push_back(t);
  }
  std::vector<Mat3> normals(triangles.size());
  for (size_t t = 0; t < triangles.size(); ++t) {
    const double crease = t < scene.cloth_triangles ? kClothCrease : kColliderCrease;
    const double least_cosine = std::cos(crease * std::numbers::pi / 180);
    for (int corner = 0; corner < 3; ++corner) {
      Vec3 sum = Vec3::Zero();
      for (const int other : faces_around[triangles[t][corner]]) {
        if (scene.face_normals[other].dot(scene.face_normals[t]) > least_cosine) sum += scene.face_normals[other];
      }
      normals[t].col(corner) = sum.normalized();
    }
  }
  return normals;
}

Scene scene_at(const Trajectory& run, size_t frame) {
  Scene scene;
  scene.mesh = {to_points(run.cloth[frame]), run.rest.triangles, {}};
  scene.cloth_triangles = run.rest.triangles.size();
  append(scene.mesh, {to_points(run.collider_at(frame)), run.collider_triangles, {}});
  for (const Triangle& triangle : scene.mesh.triangles) {
    scene.face_normals.push_back(area_normal(scene.mesh.vertices, triangle).normalized());
  }
  scene.corner_normals = corner_normals(scene);
  return scene;
}

// The colour that the camera sees at each sample.
class Shader {
 public:
  Shader(const Scene& scene, const View& camera, const View& sun, const View& sky)
      : scene_(scene),
        camera_(camera),
        to_world_(camera.to_pixels.inverse()),
        toward_sun_(sun.toward_eye),
        ground_top_(bounds(scene.mesh.vertices).min().y() + camera.pixel_size),
        visible_(camera, scene.mesh.vertices, scene.mesh.triangles),
        sun_(sun, scene.mesh),
        sky_(sky, scene.mesh) {
    const auto on_screen = [&](int vertex) -> Vec3 { return camera.to_pixels * scene.mesh.vertices[vertex]; };
    for (const auto& [a, b, c] : scene.mesh.triangles) weights_.emplace_back(on_screen(a), on_screen(b), on_screen(c));
  }

  // The mean of a pixel's samples. Only pixels that span several triangles are shaded more than once.
  Colour pixel(int column, int row) const {
    const int left = column * kSamples;
    const int top = row * kSamples;
    const Colour first = sample(left, top);
    Colour sum = Colour::Zero();
    for (int y = top; y < top + kSamples; ++y) {
      for (int x = left; x < left + kSamples; ++x) {
        sum += triangle_at(x, y) == triangle_at(left, top) ? first : sample(x, y);
      }
    }
    return sum / (kSamples * kSamples);
  }

 private:
  int triangle_at(int x, int y) const { return visible_.triangle[y * camera_.width + x]; }

  Colour sample(int x, int y) const {
    const int t = triangle_at(x, y);
    if (t == Raster::kNothing) return kBackground;
    const bool is_front = scene_.face_normals[t].dot(camera_.toward_eye) > 0;
    const Vec3 normal = (is_front ? 1 : -1) * (scene_.corner_normals[t] * weights_[t].at_pixel(x, y)).normalized();
    const Vec3 point = to_world_ * Vec3(x + 0.5, y + 0.5, visible_.depth[y * camera_.width + x]);

    const double sun = std::max(normal.dot(toward_sun_), 0.0) * sun_.light_at(point, normal);
    const double sky = (0.65 + 0.35 * normal.y()) * (0.4 + 0.6 * sky_.light_at(point, normal));
    const double fill = std::max(normal.dot(camera_.toward_eye), 0.0);  // from the eye, so no fold is left black
    return surface_colour(t, is_front) * (sun * kSunlight + sky * kSkylight + fill * kFillLight);
  }

  // Files do not say what is ground, so it is whatever lies flat at the bottom of the scene.
  const Colour& surface_colour(int t, bool is_front) const {
    if (std::cmp_less(t, scene_.cloth_triangles)) return is_front ? kClothFront : kClothBack;
    const auto is_low = [&](int vertex) { return scene_.mesh.vertices[vertex].y() <= ground_top_; };
    return std::ranges::all_of(scene_.mesh.triangles[t], is_low) ? kGround : kCollider;
  }

  const Scene& scene_;
  const View& camera_;
  Eigen::Affine3d to_world_;
  Vec3 toward_sun_;
  double ground_top_;
  Raster visible_;
  ShadowMap sun_;
  ShadowMap sky_;
  std::vector<ScreenWeights> weights_;
};

// A square root is close enough to the sRGB curve.
Pixel to_pixel(const Colour& colour) {
  const Eigen::Array<uint8_t, 3, 1> bytes = (colour.min(1).sqrt() * 255).round().cast<uint8_t>();
  return {bytes[0], bytes[1], bytes[2]};
}

}  // namespace

Renderer::Renderer(const Trajectory& run, int width, int height) : run_(run) {
  const Points subject = subject_of(run);
  camera_ = fit_view(subject, kTowardEye, width * kSamples, height * kSamples, 0.05);
  sun_ = fit_view(subject, kTowardSun, kSunMapSize, kSunMapSize, 0.1);
  sky_ = fit_view(subject, kTowardSky, kSkyMapSize, kSkyMapSize, 0.1);
}

Image Renderer::draw(size_t frame) const {
  const Scene scene = scene_at(run_, frame);
  const Shader shader(scene, camera_, sun_, sky_);
  Image image(camera_.width / kSamples, camera_.height / kSamples);
  for (int y = 0; y < image.height; ++y) {
    for (int x = 0; x < image.width; ++x) image.at(x, y) = to_pixel(shader.pixel(x, y));
  }
  return image;
}

}  // namespace muslin
