#include "muslin/physics/relax/elasticity.hpp"

#include <Eigen/LU>
#include <algorithm>
#include <cstring>

namespace muslin {
namespace {

constexpr double kLeastAnswer = 0.15;     // of the greatest; a right isosceles triangle has 0.19
constexpr double kSliverAnswer = 0.01;    // likewise; a face a tenth as high as it is long
constexpr double kMostCompliance = 1e18;  // stands for no stiffness at all

float compliance(double stiffness, double dt) {
  return static_cast<float>(std::min(kMostCompliance, 1 / (stiffness * dt * dt)));
}

// A face, or one side of a sliver as a lone warp thread.
struct Threads : Membrane {
  bool is_side = false;
};

// A slip of a hair across a sliver turns its threads right round, and it would tear. Its sides hold at any strain.
std::vector<Threads> threads_of(const Cloth& cloth) {
  std::vector<Threads> all;
  for (const Membrane& face : cloth.faces) {
    Eigen::Matrix2d shape = Eigen::Matrix2d::Zero();
    for (const Vec2& slope : face.along) shape += slope * slope.transpose();
    if (shape.determinant() > kSliverAnswer * shape.trace() * shape.trace()) {
      all.push_back({face});
      continue;
    }
    for (int from = 0; from < 3; ++from) {
      const int to = (from + 1) % 3;
      const double length = (cloth.rest.vertices[face.vertices[to]] - cloth.rest.vertices[face.vertices[from]]).norm();
      Threads& side = all.emplace_back(Threads{face, true});
      side.along.fill(Vec2::Zero());
      side.along[from].x() = -(side.along[to].x() = 1 / length);
    }
  }
  return all;
}

// From the unmet strains to their multipliers. It is taken at rest, since cloth strains little.
Mat3 gain_of(const Threads& face, std::span<const double> inverse_masses, double stretch, double shear) {
  Eigen::Matrix2d w = Eigen::Matrix2d::Zero();
  for (int i = 0; i < 3; ++i) w += inverse_masses[face.vertices[i]] * face.along[i] * face.along[i].transpose();
  if (face.is_side) return Vec3(1 / (w(0, 0) + stretch), 0, 0).asDiagonal();
  const Mat3 answer{
      {w(0, 0) + stretch, 0, w(0, 1)}, {0, w(1, 1) + stretch, w(0, 1)}, {w(0, 1), w(0, 1), w.trace() + shear}};
  // A thin face hardly answers along its length, and a gain to match would turn any error across it into a long move.
  const double damping = w.trace() > 0 ? std::max(0.0, kLeastAnswer * w.trace() - w.determinant() / w.trace()) : 0;
  return (answer + damping * Mat3::Identity()).inverse();
}

// Calls fill(batch, place, term) for each term. Terms are coloured so that a colour shares no vertex, and neighbouring
// batches are mostly of one colour, so that they never wait for each other.
template <class Batch, class Term, class Fill>
void deal(const std::vector<Term>& terms, const Regions& regions, std::vector<Elasticity>& parts,
          std::vector<Batch> Elasticity::* batches, const Fill& fill) {
  std::vector<std::vector<const Term*>> by_region(parts.size());
  for (const Term& term : terms) by_region[regions.holding(term.vertices)].push_back(&term);

  std::vector<std::vector<int>> colours_at(regions.slot_count());
  for (int region = Regions::kWhole; region < regions.end(); ++region) {
    for (const Term* term : by_region[region]) {
      for (const int v : term->vertices) colours_at[regions.slot(v)].clear();
    }
    std::vector<std::vector<const Term*>> by_colour;
    std::vector<const Term*> barred_for;  // by colour, the last term that could not take it
    for (const Term* term : by_region[region]) {
      for (const int v : term->vertices) {
        for (const int colour : colours_at[regions.slot(v)]) barred_for[colour] = term;
      }
      const auto colour =
          std::ranges::find_if(barred_for, [&](const Term* t) { return t != term; }) - barred_for.begin();
      barred_for.resize(std::max<size_t>(barred_for.size(), colour + 1));
      by_colour.resize(barred_for.size());
      by_colour[colour].push_back(term);
      for (const int v : term->vertices) colours_at[regions.slot(v)].push_back(static_cast<int>(colour));
    }

    std::vector<Batch>& list = parts[region].*batches;
    for (const std::vector<const Term*>& group : by_colour) {
      for (size_t i = 0; i < group.size(); ++i) {
        const size_t place = i % kBatchSize;
        if (place == 0) {
          for (auto& corner : list.emplace_back().slots) std::ranges::fill(corner, regions.spare_slot(region));
        }
        for (size_t corner = 0; corner < group[i]->vertices.size(); ++corner)
          list.back().slots[corner][place] = regions.slot(group[i]->vertices[corner]);
        fill(list.back(), place, *group[i]);
      }
    }
  }
}

}  // namespace

double fold_passes_needed(const Cloth& cloth, double dt) {
  double ratios = 0;  // of bending to inertia
  for (const Bending& fold : cloth.folds) {
    const Bending::Derivatives at_rest = fold.derivatives(cloth.rest.vertices);
    for (int i = 0; i < 4; ++i)
      ratios += fold.stiffness * dt * dt * cloth.inverse_masses[fold.vertices[i]] * at_rest.turn[i].squaredNorm();
  }
  return 3 + 2 * ratios / static_cast<double>(std::max<size_t>(1, cloth.folds.size()));
}

std::vector<Elasticity> Elasticity::of(const Cloth& cloth, const Regions& regions, double dt) {
  std::vector<Elasticity> parts(regions.end());
  deal(threads_of(cloth), regions, parts, &Elasticity::faces, [&](FaceBatch& batch, size_t place, const Threads& face) {
    const double stretch = batch.stretch_compliance[place] = compliance(2 * face.stretch, dt);
    const double shear = batch.shear_compliance[place] = compliance(2 * face.shear, dt);
    // Asking for no more than a doubling at a time bounds every move, however wrong a face's gain has become.
    batch.most_unmet[place] = face.is_side ? std::numeric_limits<float>::max() : 1;
    const Mat3 gain = gain_of(face, cloth.inverse_masses, stretch, shear);
    for (int row = 0, entry = 0; row < 3; ++row) {
      for (int column = row; column < 3; ++column) batch.gain[entry++][place] = static_cast<float>(gain(row, column));
    }
    for (int i = 0; i < 4; ++i) batch.along[i / 2][i % 2][place] = static_cast<float>(face.along[1 + i / 2][i % 2]);
  });
  deal(cloth.folds, regions, parts, &Elasticity::folds, [&](FoldBatch& batch, size_t place, const Bending& fold) {
    for (int i = 0; i < 4; ++i)
      batch.inverse_masses[i][place] = static_cast<float>(cloth.inverse_masses[fold.vertices[i]]);
    for (int i = 0; i < 2; ++i) batch.rest_angle[i][place] = static_cast<float>(fold.rest_angle[i]);
    batch.compliance[place] = compliance(fold.stiffness, dt);
  });
  return parts;
}

void Elasticity::release() {
  for (FaceBatch& batch : faces) {
    std::memset(batch.multipliers, 0, sizeof batch.multipliers);
    std::memset(batch.last_multipliers, 0, sizeof batch.last_multipliers);
  }
  for (FoldBatch& batch : folds) {
    std::ranges::fill(batch.multiplier, 0);
    std::ranges::fill(batch.last_multiplier, 0);
  }
}

}  // namespace muslin
