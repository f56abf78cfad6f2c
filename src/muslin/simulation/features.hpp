#pragma once

#include "muslin/mesh/patches.hpp"
#include "muslin/network/model.hpp"
#include "muslin/physics/relax/relaxer.hpp"
#include "muslin/simulation/parts.hpp"
#include "muslin/simulation/truss.hpp"

namespace muslin {

// What the correcting network sees of each patch of the cloth. It is of unit scale, and the same at any resolution, at
// any steady speed, and whichever way the faces wind. Lengths are in units of gravity's pull over one step. Trained
// weights depend on every detail, so any change here needs a new version.
class Features {
 public:
  static constexpr int kSolvedVectors = 4;              // the truss's, which come first
  static constexpr int kVectors = kSolvedVectors + 18;  // come before the scalars, and turn with the scene
  static constexpr int kCount = 3 * kVectors + 18;
  static constexpr const char* kVersion = "3";

  // The model as one that reads these features. Throws if it was trained on any that are not among them.
  static Model fitted(const Model& model);

  // An untrained model for these features, with the other settings as given.
  static Model new_model(NetworkConfig config, uint64_t seed);

  // The cloth is described as `excess` times coarser than it is, and its drift is magnified so many times less.
  Features(const Cloth& cloth, const World& world, int patches, double excess);

  const Patches& patches() const { return patches_; }

  // m: the length of 1 in the features and in the network's correction.
  static double unit_for(double dt) { return World().gravity.norm() * dt * dt; }
  double unit() const { return unit_; }

  // For a step from `state` that coasted and was then relaxed.
  void compute(const State& state, std::span<const Vec3> relaxed, const Relaxer& relaxer, const Parts& parts,
               int iterations);
  const std::vector<float>& values() const { return values_; }  // [patches, kCount]

  // Units: how far the patches moved, on average, in the last half of the iterations.
  double drift() const { return drift_; }

  // How far each patch's centre of mass is moved, in units.
  std::vector<Point4> moves(std::span<const Vec3> from, std::span<const Vec3> to) const;

  // Adds a smooth field to the free vertices' moves, which brings each patch's mean nearer to what is wanted of it, in
  // m.
  void blend_toward(std::span<const Vec3> wanted, std::span<Vec3> moves) const;

  // How the step ended, as the beginning of the next one's State::memory.
  Points memory_of(const State& before, std::span<const Vec3> uncorrected, std::span<const Vec3> end) const;
  size_t memory_size() const { return 2L * patches_.size(); }

 private:
  // What never changes about a patch.
  struct Fabric {
    float mass = 0;             // kg
    float rim = 0, pinned = 0;  // 1 if any of its vertices is
    float coarseness = 0, size = 0, stretch = 0, shear = 0, bending = 0, friction = 0;
  };

  struct Shape {
    Eigen::Matrix4f across = Eigen::Matrix4f::Zero();  // the mean projection on its normals
    Point4 pull = Point4::Zero();                      // the change of strain from one side to the other
    float strain = 0;
  };

  // An edge, as one of its ends sees it.
  struct Spoke {
    int far_end;
    float rest_length, per_length;
  };

  Fabric fabric_of(int patch) const;
  Shape shape_of(int patch) const;

  template <class Value>
  Point4 mean(int patch, const Value& value) const;

  const Cloth& cloth_;
  World world_;
  double unit_, excess_;
  Patches patches_;
  Truss truss_;
  std::vector<Fabric> fabrics_;

  // The cloth with its vertices in the order of the patches' members, so that a patch's lie together in memory.
  std::vector<Point4> relaxed_;  // from its part's centre
  std::vector<int> spoke_starts_{0}, corner_starts_{0};
  std::vector<Spoke> spokes_;
  std::vector<std::array<int, 2>> corners_;  // the other two vertices of each face at a vertex

  std::vector<float> values_;
  double drift_ = 0;
};

}  // namespace muslin
