#include "muslin/scenarios/people/motions.hpp"

#include <numbers>

namespace muslin {
namespace {

using std::numbers::pi;

constexpr double kGravity = 9.8;  // m/s^2
constexpr double kStance = 0.04;  // rad, of each leg from the vertical

struct Wave {
  double operator()(double time) const { return size * std::sin(2 * pi * rate * time + phase); }

  double size, rate, phase;
};

Wave random_wave(Random& random, double size, double rate) {
  return {size * random.uniform(0.5, 1), rate, random.uniform(0, 2 * pi)};
}

struct Gait {
  double rate;  // strides a second
  double leg_swing, leg_lift, knee_bend, knee_lift, arm_swing, elbow, lean, bounce;
};

Motion striding(const Gait& gait, Random& random) {
  const double vigour = random.uniform(0.8, 1.1);
  const double rate = gait.rate * random.uniform(0.88, 1.12);
  const double arm_spread = random.uniform(0.36, 0.5);
  const Wave heading = random_wave(random, 0.9, 0.17);
  return [=](double time) {
    const double phase = 2 * pi * rate * time;
    const Eigen::Array2d phases(phase, phase + pi);
    // The knee folds while its leg swings forward.
    const Eigen::Array2d swinging = ((1 + (phases + 0.45).cos()) / 2).cube();
    return Posture{
        .shift = {0.015 * std::cos(phase), gait.bounce * (1 - std::cos(2 * phase)) / 2, 0},
        .pelvis = {gait.lean / 2, heading(time) - heading(0) - 0.1 * std::sin(phase), 0.04 * std::cos(phase)},
        .spine = {gait.lean / 2, 0.22 * std::sin(phase), -0.05 * std::cos(phase)},
        .arm_swing = -vigour * gait.arm_swing * phases.sin() - gait.lean,
        .arm_spread = Vec2::Constant(arm_spread),
        .elbow = gait.elbow - 0.2 * phases.sin(),
        .leg_swing = gait.leg_lift + vigour * gait.leg_swing * phases.sin(),
        .leg_spread = Vec2::Constant(kStance),
        .knee = gait.knee_bend + vigour * gait.knee_lift * swinging};
  };
}

// Bends the legs to lower the hips by this much, with the feet still under them.
void crouch(Posture& posture, double depth) {
  const double bend = std::acos(1 - depth / Mannequin::kLeg);
  posture.leg_swing.array() += bend + posture.pelvis.x();
  posture.knee.array() += 2 * bend;
}

}  // namespace

Motion walking(Random& random) {
  return striding({.rate = 0.92,
                   .leg_swing = 0.36,
                   .leg_lift = 0.13,
                   .knee_bend = 0.1,
                   .knee_lift = 0.95,
                   .arm_swing = 0.38,
                   .elbow = 0.4,
                   .lean = 0.04,
                   .bounce = 0},
                  random);
}

Motion running(Random& random) {
  return striding({.rate = 1.3,
                   .leg_swing = 0.48,
                   .leg_lift = 0.3,
                   .knee_bend = 0.35,
                   .knee_lift = 1.15,
                   .arm_swing = 0.55,
                   .elbow = 1.35,
                   .lean = 0.18,
                   .bounce = 0.05},
                  random);
}

Motion dancing(Random& random) {
  const double beat = random.uniform(1.4, 2);  // a second
  const Wave sway = random_wave(random, 0.14, beat / 2);
  const Wave turn = random_wave(random, 1.3, beat / 6);
  const Wave twist = random_wave(random, 0.5, beat / 2);
  const Wave dip = random_wave(random, 0.025, beat);
  const Wave kick = random_wave(random, 0.6, beat / 2);
  const std::array raise{random_wave(random, 0.6, beat / 4), random_wave(random, 0.6, beat / 4)};
  const Wave reach = random_wave(random, 0.5, beat / 2);
  const Wave bend = random_wave(random, 0.55, beat);
  const double spin = random.chance(0.4) ? random.uniform(-2.5, 2.5) : 0;  // rad/s
  return [=](double time) {
    const Eigen::Array2d lifted = Eigen::Array2d(kick(time), -kick(time)).max(0).square() / kick.size;
    Posture posture{.shift = {sway(time), 0, 0},
                    .pelvis = {0, turn(time) - turn(0) + spin * time, sway(time)},
                    .spine = {0.08, twist(time), -2 * sway(time)},
                    .arm_swing = {0.2 + reach(time), 0.2 - reach(time)},
                    .arm_spread = {1.1 + raise[0](time), 1.1 + raise[1](time)},
                    .elbow = {0.8 + bend(time), 0.8 - bend(time)},
                    .leg_swing = lifted,
                    .leg_spread = Eigen::Array2d(0.12 - sway(time), 0.12 + sway(time)) + 0.2 * lifted,
                    .knee = 1.5 * lifted};
    crouch(posture, 0.035 + dip(time));
    return posture;
  };
}

Motion jumping(Random& random) {
  const double flight = random.uniform(0.26, 0.36);  // s
  const double ground = random.uniform(0.34, 0.42);
  const bool jacks = random.chance(0.5);  // arms and legs go out sideways on every other jump
  const Wave heading = random_wave(random, 0.8, 0.15);
  return [=](double time) {
    const double since_landing = std::fmod(time, ground + flight);
    const double airborne = std::max(0.0, since_landing - ground);
    // The crouch takes up the speed of landing, and gives it back.
    const double depth = kGravity * flight * ground / (2 * pi) * std::sin(pi * std::min(1.0, since_landing / ground));
    const double cycle = 2 * pi * (time - ground / 2) / (ground + flight);
    const double open = jacks ? (1 - std::cos(cycle / 2)) / 2 : 0;
    Posture posture{.shift = {0, kGravity * airborne * (flight - airborne) / 2, 0},
                    .pelvis = {depth, heading(time) - heading(0), 0},
                    .spine = {depth, 0, 0},
                    .arm_swing = Vec2::Constant(jacks ? 0 : 0.25 - 0.6 * std::cos(cycle)),
                    .arm_spread = Vec2::Constant(0.5 + 1.3 * open),
                    .elbow = Vec2::Constant(0.5),
                    .leg_spread = Vec2::Constant(0.08 + 0.17 * open)};
    crouch(posture, 0.025 + depth);
    return posture;
  };
}

}  // namespace muslin
