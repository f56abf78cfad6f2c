#include "muslin/scenarios/people/fitting.hpp"

#include "muslin/scenarios/shapes.hpp"

namespace muslin {
namespace {

constexpr size_t kSamples = 300;
constexpr double kClearance = 0.006;   // m
constexpr double kCostOfSinking = 8;   // against the same distance of looseness
constexpr double kBandShare = 0.03;    // of the garment's height
constexpr double kHangingShare = 0.2;  // likewise
constexpr double kShortest = 0.12;     // m
constexpr double kLengthStep = 1.03;

// A garment must not sink into the body anywhere, and must lie close to it at its top, where it hangs from.
double misfit(const Points& garment, double scale, const Vec3& top, const Mannequin& body) {
  double cost = 0;
  for (size_t sample = 0; sample < kSamples; ++sample) {
    const Vec3& point = garment[sample * garment.size() / kSamples];
    const double room = body.distance(top + scale * point) - kClearance;
    cost += std::max(point.y() > -kHangingShare ? room : 0, -kCostOfSinking * room);
  }
  return cost;
}

// With the middle of its top at the origin, and a height of 1.
Mesh normalised(const Mesh& garment) {
  const Eigen::AlignedBox3d box = bounds(garment.vertices);
  const double height = std::max(box.sizes().y(), 0.1 * box.sizes().maxCoeff());
  Eigen::AlignedBox3d top;
  for (const Vec3& point : garment.vertices) {
    if (point.y() > box.max().y() - kHangingShare * height) top.extend(point);
  }
  return stretched(moved(garment, -Vec3(top.center().x(), box.max().y(), top.center().z())),
                   Vec3::Constant(1 / height));
}

}  // namespace

Outfit fitted(const Mesh& garment, const Build& build) {
  const Mesh unit = normalised(garment);
  Outfit best{build, {}};
  double least = std::numeric_limits<double>::infinity();
  bool hangs_from_waist = false;
  for (const double arm_spread : {0.55, 0.8, 1.05, 1.3, 1.55}) {
    Build spread = build;
    spread.arm_spread = arm_spread;
    const Mannequin body(spread);
    for (const double y : {Mannequin::kWaist, Mannequin::kNeck, Mannequin::kNeck + 0.02, Mannequin::kNeck + 0.04}) {
      for (const double z : {-0.012, 0.0, 0.012}) {
        for (double length = kShortest; length < y; length *= kLengthStep) {
          const double cost = misfit(unit.vertices, length, {0, y, z}, body);
          if (cost >= least) continue;
          least = cost;
          best = {spread, moved(stretched(unit, Vec3::Constant(length)), {0, y, z})};
          hangs_from_waist = y == Mannequin::kWaist;
        }
      }
    }
  }
  best.garment = stretched(std::move(best.garment), Vec3::Constant(build.scale()));
  for (int v = 0; hangs_from_waist && v < std::ssize(unit.vertices); ++v) {
    if (unit.vertices[v].y() > -kBandShare) best.waistband.push_back(v);
  }
  return best;
}

}  // namespace muslin
