#include "muslin/scenarios/people/clothes.hpp"

#include "muslin/scenarios/shapes.hpp"

namespace muslin {
namespace {

constexpr double kTrialCell = 0.03;  // m

// From an upright slab of this half width, in the level plane.
double from_slab(const Vec3& point, double half_width) {
  return std::hypot(std::max(0.0, std::abs(point.x()) - half_width), point.z());
}

Mesh tailored(const Mannequin& body, const Field& shape, const Field& cut, const Eigen::AlignedBox3d& box,
              int vertices) {
  const auto trial = static_cast<double>(surface_of(shape, box, kTrialCell, cut).vertices.size());
  return stretched(surface_of(shape, box, kTrialCell * std::sqrt(trial / vertices), cut),
                   Vec3::Constant(body.build().scale()));
}

}  // namespace

Mesh t_shirt(const Mannequin& body, int vertices, Random& random) {
  constexpr double kChest = 1.27;  // m
  const double girth = body.build().girth;
  const double hem = random.uniform(0.86, 1.02);
  const double radius = 0.115 * girth + random.uniform(0.008, 0.03);
  const double flare = random.uniform(0, 0.12);
  const double sleeve_length = random.chance(0.2) ? random.uniform(0.36, 0.5) : random.uniform(0.19, 0.26);
  const double neck_radius = random.uniform(0.078, 0.092);
  const double scoop = random.uniform(0, 0.035);
  const Limb arm = body.left_arm();
  const Limb sleeve{arm.from, arm.to, arm.from_radius + 0.012, arm.to_radius + random.uniform(0.02, 0.05)};
  const Vec3 down_arm = (arm.to - arm.from).normalized();

  const auto shape = [&](const Vec3& p) {
    const double trunk = std::hypot(from_slab(p, 0.05 * girth), std::max(0.0, p.y() - kChest)) - radius -
                         flare * std::max(0.0, kChest - p.y());
    const double loose = smooth_min(trunk, sleeve.distance(on_left(p)), 0.02);
    return smooth_min(loose, body.distance(p) - 0.009, 0.015);
  };
  const auto cut = [&](const Vec3& p) {
    const Vec3 from_shoulder = on_left(p) - arm.from;
    const double cuff =
        std::min(from_shoulder.dot(down_arm) - sleeve_length, 0.115 - from_shoulder.cross(down_arm).norm());
    const double collar =
        std::min(neck_radius - std::hypot(p.x(), p.z() + 0.012 - std::clamp(p.z() + 0.012, 0.0, scoop)), p.y() - 1.35);
    return std::max({hem - p.y(), cuff, collar, p.y() - Mannequin::kNeck - 0.05});
  };
  return tailored(body, shape, cut, {Vec3(-0.85, hem - 0.1, -0.3), Vec3(0.85, 1.62, 0.3)}, vertices);
}

Mesh skirt(const Mannequin& body, int vertices, Random& random) {
  const double girth = body.build().girth;
  const double top = Mannequin::kWaist + random.uniform(0, 0.02);
  const double length = random.uniform(0.36, 0.72);
  const double flare = random.uniform(0.42, 0.75);
  const double slant = random.chance(0.25) ? random.uniform(0, 0.25) : 0;  // the hem is higher in front
  const int gores = random.integer(6, 9);
  const double fullness = random.chance(0.4) ? random.uniform(0.02, 0.05) : 0;

  const auto shape = [&](const Vec3& p) {
    const double spread = flare + fullness * std::cos(gores * std::atan2(p.x(), p.z()));
    const double cone = (from_slab(p, 0.036 * girth) - 0.07 * girth - spread * (top - p.y())) / std::hypot(1, flare);
    // The waistband is snug, so that the hips hold it up.
    return smooth_min(cone, body.distance(p, false) - 0.005, 0.015);
  };
  const auto cut = [&](const Vec3& p) { return std::max(p.y() - top, top - length + slant * p.z() - p.y()); };
  return tailored(body, shape, cut, {Vec3(-0.95, 0.05, -0.95), Vec3(0.95, top + 0.1, 0.95)}, vertices);
}

}  // namespace muslin
