#pragma once

#include <algorithm>
#include <limits>

namespace muslin {

// Nesterov's momentum, which carries tension across the cloth far faster than plain passes do. Those always converge,
// so it is dropped whenever what they leave unmet grows.
class Momentum {
 public:
  explicit Momentum(float most) : most_(most) {}

  float share() const { return std::min(most_, run_up_ / (run_up_ + kRunUp)); }

  // A pass over the folds strains the faces anew. Were that taken for growth on some steps and not on others, resting
  // cloth would bounce, so it is set only against the like.
  void observe(float unmet, bool after_folds) {
    float& least = after_folds ? least_after_folds_ : least_since_folds_;
    const bool growing = unmet > 2 * least;
    least = growing ? unmet : std::min(least, unmet);
    if (after_folds) least_since_folds_ = unmet;
    run_up_ = growing ? 0 : run_up_ + 1;
  }

 private:
  static constexpr float kRunUp = 1.5F;  // iterations in which it reaches a half

  float most_, run_up_ = 0;
  float least_after_folds_ = std::numeric_limits<float>::infinity(), least_since_folds_ = least_after_folds_;
};

}  // namespace muslin
