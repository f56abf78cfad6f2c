#pragma once

#include "muslin/mesh/patches.hpp"

namespace muslin {

// The patches as joints, with a strut of unit stiffness between neighbours. A strut resists stretch alone, so a load
// spreads along the cloth as tension does, and across all of it at once.
class Truss {
 public:
  using Cases = Eigen::Matrix<float, 4, 3>;  // a vector in each row, for four problems that are solved together

  struct Joint {
    Eigen::Vector3f place;
    Eigen::Matrix3f hold;  // the stiffness with which its contacts keep it there; positive semi-definite
    Cases loads;           // on a patch of the mean area
  };

  // The stiffness that a patch of the mean area has by itself. It bounds the moves that no strut resists.
  static constexpr float kInertia = 0.03F;

  explicit Truss(const SurfaceGraph& patches);

  // How far each joint gives, to within a tenth.
  std::vector<Cases> solve(std::span<const Joint> joints) const;

 private:
  std::vector<Edge> struts_;
  std::vector<float> sizes_;  // areas, over their mean
};

}  // namespace muslin
