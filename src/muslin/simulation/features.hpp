#pragma once

#include "muslin/network/model.hpp"
#include "muslin/physics/relax/relaxer.hpp"
#include "muslin/simulation/flight.hpp"

namespace muslin {

// What the correcting network sees of each vertex: local, of unit scale, and the same whichever way the faces wind.
// Lengths are in units of gravity's pull over one step. Trained weights depend on every detail, so any change here
// needs a new version.
class Features {
 public:
  static constexpr int kVectors = 16;  // come first, and turn with the scene
  static constexpr int kCount = 3 * kVectors + 16;
  static constexpr const char* kVersion = "1";

  // Throws unless the model was trained on these features.
  static void check(const Model& model);

  // An untrained model for these features, with the other settings as given.
  static Model new_model(NetworkConfig config, uint64_t seed);

  Features(const Cloth& cloth, const World& world);

  // m: the length of 1 in the features and in the network's correction.
  static double unit_for(double dt) { return World().gravity.norm() * dt * dt; }
  double unit() const { return unit_; }

  // [vertices, kCount], for a step from `state` that coasted and was then relaxed.
  const std::vector<float>& compute(const State& state, std::span<const Vec3> relaxed, const Relaxer& relaxer,
                                    const Flight& flight, int iterations);
  const std::vector<float>& values() const { return values_; }

  // Notes how the step ended, for the next one.
  void remember(const State& before, std::span<const Vec3> relaxed, std::span<const Vec3> end);
  void forget();

 private:
  // A vertex's surroundings.
  struct Shape {
    Point4 spring = Point4::Zero();  // m: the sum of its edges' extensions, as vectors
    Point4 curvature = Point4::Zero();
    float mean_strain = 0, most_strain = 0, least_strain = 0, start_strain = 0;
  };

  Shape shape_at(int vertex) const;
  void add_bending(std::span<const Vec3> x);

  const Cloth& cloth_;
  World world_;
  double unit_;
  std::vector<float> rest_lengths_;  // in the order of the cloth's adjacency
  std::vector<float> rim_;           // 1 on the border
  std::vector<float> coarseness_;
  std::vector<Point4> start_, relaxed_;  // from the cloth's centre
  std::vector<Bending::Derivatives> folds_;
  Points bending_force_;
  std::vector<Point4> last_correction_, last_acceleration_;  // empty before the first step
  std::vector<float> values_;
};

}  // namespace muslin
