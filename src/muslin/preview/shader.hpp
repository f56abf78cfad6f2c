#pragma once

#include <optional>

#include "muslin/preview/raster.hpp"
#include "muslin/preview/shadow_map.hpp"

namespace muslin {

// What all the pictures of a run share.
struct Stage {
  View camera, sun, sky;
  size_t cloth_triangles = 0;                  // which come first
  std::vector<std::vector<int>> faces_around;  // each vertex
};

// The colour that the camera sees at each of its pixels, which are a picture's samples. The arguments must outlive it.
class Shader {
 public:
  using Colour = Eigen::Array4f;  // linear red, green and blue, and a spare that fills the register

  Shader(const Stage& stage, const Mesh& mesh, const Rasteriser& rasteriser);

  // `y` counts from the band's top.
  Colour sample(const Raster& band, int x, int y);

  // Whether two neighbouring samples, by their indices, have neither an outline nor a crease between them.
  bool on_one_surface(const Raster& band, int sample, int other) const {
    const int a = band.triangle[sample], b = band.triangle[other];
    return a == b || (std::abs(band.depth[sample] - band.depth[other]) < kSmoothDepth && colours_[a] == colours_[b] &&
                      face_normals_[a].dot(face_normals_[b]) > kSmoothCosine);
  }

 private:
  static constexpr float kSmoothCosine = 0.95F;  // between the faces of one surface
  static constexpr float kSmoothDepth = 4;       // between its neighbouring samples, in their own widths

  // A triangle's normal, on the side that is seen, as a function of the place on the screen.
  struct Facet {
    int x, y;  // a sample that shows it
    Eigen::Vector4f normal, per_column, per_row;
  };

  const Colour& colour_of(int triangle) const;
  bool is_front(int triangle) const { return face_normals_[triangle].dot(toward_eye_) > 0; }
  Facet facet_of(int triangle, int x, int y) const;

  const Stage& stage_;
  const Mesh& mesh_;
  const Rasteriser& rasteriser_;
  Eigen::Vector4f toward_eye_, toward_sun_;
  double ground_top_;
  ShadowMap sun_, sky_;
  std::vector<Eigen::Vector4f> face_normals_;
  std::vector<const Colour*> colours_;        // of each triangle
  std::vector<std::optional<Facet>> facets_;  // made when first seen
};

}  // namespace muslin
