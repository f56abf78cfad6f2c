#include "muslin/scenarios/people/mannequin.hpp"

namespace muslin {
namespace {

using Turn = Eigen::AngleAxisd;

constexpr double kLegSpread = 0.11;     // rad, as made, so that the thighs are meshed apart
constexpr double kPelvisHeight = 0.94;  // m
constexpr double kWristRadius = 0.031;  // m
constexpr double kTrunkBlend = 0.05;    // m
constexpr double kLimbBlend = 0.025;
constexpr double kSoleBlend = 0.05;       // m; keeps the change from foot to foot from jolting the body
constexpr double kWeightFalloff = 0.018;  // m

Vec3 hanging(double spread) { return {std::sin(spread), -std::cos(spread), 0}; }

Eigen::Quaterniond turn_by(const Vec3& angles) {
  return Turn(angles.y(), Vec3::UnitY()) * Turn(angles.x(), Vec3::UnitX()) * Turn(angles.z(), Vec3::UnitZ());
}

}  // namespace

Build Build::random(Random& random) {
  const double curviness = random.uniform(0, 1);
  return {.height = random.uniform(1.6, 1.92) - 0.08 * curviness,
          .girth = random.uniform(0.88, 1.18),
          .shoulders = random.uniform(1, 1.12) - 0.12 * curviness,
          .hips = random.uniform(0.97, 1.03) + 0.1 * curviness};
}

Mannequin::Mannequin(const Build& build) : build_(build) {
  const double g = build.girth;
  const double limb = std::sqrt(g);
  const double hips = build.hips;
  const Vec3 arm = hanging(build.arm_spread);
  const Vec3 leg = hanging(kLegSpread);
  shoulder_ = {0.185 * build.shoulders * limb, 1.4, -0.01};
  elbow_ = shoulder_ + 0.29 * arm;
  wrist_ = elbow_ + 0.25 * arm;
  hip_ = {0.087 * g * hips, 0.89, 0};
  knee_ = hip_ + kLeg / 2 * leg;
  ankle_ = knee_ + kLeg / 2 * leg;
  const Vec3 calf = knee_ + 0.13 * leg - Vec3(0, 0, 0.01);
  const auto across = [](double y, double z, double half_width, double radius) {
    return Limb{{0, y, z}, {half_width, y, z}, radius, radius};
  };
  parts_ = {{kPelvis, across(kPelvisHeight, -0.012, 0.062 * g * hips, 0.103 * g * hips)},
            {kSpine, across(kWaist, 0.004, 0.036 * g, 0.086 * g)},
            {kSpine, across(1.17, 0.006, 0.038 * g, 0.086 * g)},
            {kChest, across(1.29, 0.01, 0.05 * build.shoulders, 0.102 * g)},
            {kChest, {{0, 1.405, -0.012}, shoulder_ - Vec3(0.03, 0, 0), 0.072, 0.048 * limb}},
            {kChest, {{0, 1.46, -0.012}, {0, 1.58, 0}, 0.046, 0.044}},
            {kChest, {{0, 1.6, 0.028}, {0, 1.665, 0.008}, 0.06, 0.083}},
            {kArm, {shoulder_, elbow_, 0.05 * limb, 0.038 * limb}},
            {kForearm, {elbow_, wrist_, 0.039 * limb, kWristRadius}},
            {kForearm, {wrist_ + 0.05 * arm, wrist_ + 0.12 * arm, 0.036, 0.031}},
            {kThigh, {hip_, knee_, 0.08 * g, 0.05 * limb}},
            {kShin, {knee_, calf, 0.046 * limb, 0.05 * limb}},
            {kShin, {calf, ankle_, 0.048 * limb, 0.032}},
            {kFoot, {ankle_ + Vec3(0, -0.03, -0.015), ankle_ + Vec3(0.01, -0.042, 0.14), 0.038, 0.031}}};
}

double Mannequin::distance(const Vec3& point, bool with_arms) const {
  const Vec3 left = on_left(point);
  double nearest = 1e3;
  for (const auto& [bone, limb] : parts_) {
    if (!with_arms && (bone == kArm || bone == kForearm)) continue;
    nearest = smooth_min(nearest, limb.distance(left), bone <= kChest ? kTrunkBlend : kLimbBlend);
  }
  return nearest;
}

Limb Mannequin::left_arm() const { return {shoulder_, wrist_, 0.05 * std::sqrt(build_.girth), kWristRadius}; }

Mesh Mannequin::mesh(double cell) const {
  const double half_width = cell * std::ceil(1 / cell);  // a lattice plane runs between the legs
  return surface_of([&](const Vec3& point) { return distance(point); },
                    {Vec3(-half_width, -0.1, -0.25), Vec3(half_width, Build::kMadeHeight + 0.1, 0.3)}, cell);
}

std::array<double, Mannequin::kBones> Mannequin::weights_at(const Vec3& point) const {
  std::array<double, kBones> weights{};
  const double leftness = std::clamp(0.5 + point.x() / 0.03, 0.0, 1.0);
  double total = 0;
  for (const auto& [bone, limb] : parts_) {
    const double weight = std::exp(-limb.distance(on_left(point)) / kWeightFalloff);
    weights[bone] += weight * leftness;
    weights[bone <= kChest ? bone : bone + 1] += weight * (1 - leftness);
    total += weight;
  }
  for (double& weight : weights) weight /= total;
  return weights;
}

std::array<Eigen::Isometry3d, Mannequin::kBones> Mannequin::bones_in(const Posture& posture, double share) const {
  const auto about = [](const Vec3& joint, const Eigen::Quaterniond& turn) -> Eigen::Isometry3d {
    return Eigen::Translation3d(joint) * turn * Eigen::Translation3d(-joint);
  };
  std::array<Eigen::Isometry3d, kBones> bones;
  bones[kPelvis] = about({0, kPelvisHeight, 0}, turn_by(share * posture.pelvis));
  bones[kSpine] = bones[kPelvis] * about({0, 1.03, 0}, turn_by(share * posture.spine / 2));
  bones[kChest] = bones[kSpine] * about({0, 1.2, 0}, turn_by(share * posture.spine / 2));
  Vec2 soles;  // how far each foot has risen
  for (const int side : {0, 1}) {
    const double sign = side == 0 ? 1 : -1;
    const auto at = [&](const Vec3& joint) { return Vec3(sign * joint.x(), joint.y(), joint.z()); };
    const auto swung = [&](double swing, double spread) { return turn_by(share * Vec3(-swing, 0, sign * spread)); };
    const Vec3 elbow_axis = Turn(sign * build_.arm_spread, Vec3::UnitZ()) * Vec3::UnitX();
    bones[kArm + side] = bones[kChest] * about(at(shoulder_), swung(posture.arm_swing[side],
                                                                    posture.arm_spread[side] - build_.arm_spread));
    bones[kForearm + side] =
        bones[kArm + side] * about(at(elbow_), Eigen::Quaterniond(Turn(-share * posture.elbow[side], elbow_axis)));
    bones[kThigh + side] =
        bones[kPelvis] * about(at(hip_), swung(posture.leg_swing[side], posture.leg_spread[side] - kLegSpread));
    bones[kShin + side] = bones[kThigh + side] * about(at(knee_), swung(-posture.knee[side], 0));
    bones[kFoot + side] =
        bones[kShin + side] * about(at(ankle_), swung((posture.knee[side] - posture.leg_swing[side]) / 2, 0));
    const auto rise = [&](const Vec3& point) { return (bones[kFoot + side] * at(point)).y() - point.y(); };
    soles[side] = smooth_min(rise(parts_.back().limb.from), rise(parts_.back().limb.to), kSoleBlend);
  }
  const double level = smooth_min(soles[0], soles[1], kSoleBlend) + (1 - share) * kSoleBlend / 2;
  for (Eigen::Isometry3d& bone : bones) bone.pretranslate(share * posture.shift - level * Vec3::UnitY());
  return bones;
}

Track Mannequin::animate(const Points& skin, std::span<const std::pair<Posture, double>> postures) const {
  std::vector<std::array<double, kBones>> weights;
  for (const Vec3& point : skin) weights.push_back(weights_at(point));
  Track frames;
  for (const auto& [posture, share] : postures) {
    const auto bones = bones_in(posture, share);
    Points posed(skin.size(), Vec3::Zero());
    for (size_t v = 0; v < skin.size(); ++v) {
      for (int bone = 0; bone < kBones; ++bone) posed[v] += weights[v][bone] * (bones[bone] * skin[v]);
      posed[v] *= build_.scale();
    }
    frames.push_back(to_frame(posed));
  }
  return frames;
}

}  // namespace muslin
