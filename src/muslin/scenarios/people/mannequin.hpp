#pragma once

#include "muslin/mesh/random.hpp"
#include "muslin/mesh/trajectory.hpp"
#include "muslin/scenarios/people/implicit.hpp"

// A figure that stands on y = 0 and faces +z, with its left at +x. It is made 1.75 m tall, and scaled once dressed.
namespace muslin {

inline Vec3 on_left(const Vec3& point) { return {std::abs(point.x()), point.y(), point.z()}; }

struct Build {
  static Build random(Random& random);

  static constexpr double kMadeHeight = 1.75;  // m

  double scale() const { return height / kMadeHeight; }

  double height = kMadeHeight;  // m
  double girth = 1;             // these are against the average
  double shoulders = 1;
  double hips = 1;
  double arm_spread = 1.05;  // rad from hanging straight down, in the pose that it is made in
};

// Angles are in radians from standing straight. Each pair is left, then right.
struct Posture {
  Vec3 shift = Vec3::Zero();  // m; with none, the lower foot is on the floor
  // About x (leaning forward), y and z.
  Vec3 pelvis = Vec3::Zero(), spine = Vec3::Zero();
  Vec2 arm_swing = Vec2::Zero(), arm_spread = Vec2::Zero(), elbow = Vec2::Zero();
  Vec2 leg_swing = Vec2::Zero(), leg_spread = Vec2::Zero(), knee = Vec2::Zero();
};

class Mannequin {
 public:
  static constexpr double kWaist = 1.08, kNeck = 1.49;  // m above the floor
  static constexpr double kLeg = 0.82;                  // m from hip to ankle

  explicit Mannequin(const Build& build);

  const Build& build() const { return build_; }
  double distance(const Vec3& point, bool with_arms = true) const;

  // From the shoulder to the wrist.
  Limb left_arm() const;

  Mesh mesh(double cell) const;

  // Linear blend skinning of the mesh's vertices. Each posture comes with how far it is taken, from 0 to 1.
  Track animate(const Points& skin, std::span<const std::pair<Posture, double>> postures) const;

 private:
  // A limb's right bone follows its left.
  enum Bone {
    kPelvis,
    kSpine,
    kChest,
    kArm,
    kForearm = kArm + 2,
    kThigh = kForearm + 2,
    kShin = kThigh + 2,
    kFoot = kShin + 2,
    kBones = kFoot + 2
  };

  // Of the left half; the right mirrors it.
  struct Part {
    Bone bone;
    Limb limb;
  };

  std::array<double, kBones> weights_at(const Vec3& point) const;
  std::array<Eigen::Isometry3d, kBones> bones_in(const Posture& posture, double share) const;

  Build build_;
  Vec3 shoulder_, elbow_, wrist_, hip_, knee_, ankle_;
  std::vector<Part> parts_;
};

}  // namespace muslin
