#pragma once

#include "muslin/mesh/trajectory.hpp"

namespace muslin {

// An orthographic projection, under which no triangle needs clipping, however large.
struct View {
  int width = 0;
  int height = 0;
  Eigen::Affine3d to_pixels;  // x rightward, y downward, z away from the eye, all in pixels
  Vec3 toward_eye;            // unit
  double pixel_size = 0;      // m
};

// The closest view from this direction that holds every point, upright, with a share of each side left as margin.
View fit_view(std::span<const Vec3> points, const Vec3& toward_eye, int width, int height, double margin);

// Points whose outline is what a picture of the run should hold: the cloth in every frame, and the collider near it.
Points subject_of(const Trajectory& run);

}  // namespace muslin
