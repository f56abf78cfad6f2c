#pragma once

#include <optional>

#include "muslin/physics/cloth.hpp"
#include "muslin/physics/relax/regions.hpp"

// The cloth's energies as compliant constraints (XPBD), so that projecting them tends to the solver's own step.
// A multiplier is a term's force so far, times dt^2.
namespace muslin {

constexpr int kBatchSize = 16;  // terms with no vertex in common; spare places hold a spare slot at every corner

struct alignas(64) FaceBatch {
  int32_t slots[3][kBatchSize];
  float along[2][2][kBatchSize];  // Membrane::along of the last two corners
  float gain[6][kBatchSize];      // from unmet warp, weft and skew to their multipliers: a symmetric matrix, by rows
  float stretch_compliance[kBatchSize], shear_compliance[kBatchSize];
  float most_unmet[kBatchSize];  // the strain that one pass may take out
  float multipliers[3][kBatchSize], last_multipliers[3][kBatchSize];
};

struct alignas(64) FoldBatch {
  int32_t slots[4][kBatchSize];
  float inverse_masses[4][kBatchSize];
  float rest_angle[2][kBatchSize];
  float compliance[kBatchSize];
  float multiplier[kBatchSize], last_multiplier[kBatchSize];
};

// How many plain passes over the folds it takes to find their forces: few for limp or coarse cloth.
double fold_passes_needed(const Cloth& cloth, double dt);

// The faces and folds that one region holds, and neither of its halves does.
struct Elasticity {
  // By region.
  static std::vector<Elasticity> of(const Cloth& cloth, const Regions& regions, double dt);

  // Forgets the forces found so far, as at the start of a step.
  void release();

  // Gauss-Seidel passes. With a momentum, the multipliers first go on by that share of their change since the last
  // such pass, as the caller has made the points do. The faces' returns the squared strain that it found unmet.
  float project_faces(std::span<Point4> points, std::optional<float> momentum);
  void project_folds(std::span<Point4> points, float momentum);

  std::vector<FaceBatch> faces;
  std::vector<FoldBatch> folds;
};

}  // namespace muslin
