#include "muslin/scenarios/people/fitting.hpp"

#include "muslin/scenarios/shapes.hpp"

namespace muslin {
namespace {

constexpr size_t kSamples = 300;
constexpr double kClearance = 0.006;     // m
constexpr double kCostOfSinking = 40;    // against the same distance of looseness
constexpr double kBandShare = 0.03;      // of the garment's height
constexpr double kShortest = 0.12;       // m
constexpr double kLengthStep = 1.04;

double misfit(const Points& garment, double scale, const Vec3& top, const Mannequin& body) {
  double cost = 0;
  for (size_t sample = 0; sample < kSamples; ++sample) {
    const double room = body.distance(top + scale * garment[sample * garment.size() / kSamples]) - kClearance;
    cost += std::max(room, -kCostOfSinking * room);
  }
  return cost;
}

}  // namespace

Outfit fitted(const Mesh& garment, const Build& build) {
  // Its top goes to the origin, and its height to 1.
  const Eigen::AlignedBox3d box = bounds(garment.vertices);
  const double height = std::max(box.sizes().y(), 0.1 * box.sizes().maxCoeff());
  const Mesh unit = stretched(moved(garment, -Vec3(box.center().x(), box.max().y(), box.center().z())), Vec3::Constant(1 / height));

  Outfit best{build, {}};
  double least = std::numeric_limits<double>::infinity();
  bool hangs_from_waist = false;
  for (const double arm_spread : {0.55, 0.8, 1.05, 1.3, 1.55}) {
    Build spread = build;
    spread.arm_spread = arm_spread;
    const Mannequin body(spread);
    for (const double y : {Mannequin::kWaist, Mannequin::kNeck, Mannequin::kNeck + 0.02, Mannequin::kNeck + 0.04}) {
      for (const double z : {-0.02, 0.0, 0.02}) {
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
  best.garment = stretched(std::move(best.garment), Vec3::Constant(build.height / Mannequin::kHeight));
  for (int v = 0; hangs_from_waist && v < std::ssize(unit.vertices); ++v) {
    if (unit.vertices[v].y() > -kBandShare) best.waistband.push_back(v);
  }
  return best;
}

}  // namespace muslin
