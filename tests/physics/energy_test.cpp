#include <gtest/gtest.h>

#include <Eigen/Eigenvalues>
#include <numbers>

#include "muslin/physics/cloth.hpp"
#include "muslin/physics/friction.hpp"
#include "support/scenes.hpp"

namespace muslin {
namespace {

template <class Term>
Eigen::VectorXd gradient_of(const Term& term, const Points& x) {
  const auto derivatives = term.derivatives(x);
  Eigen::VectorXd gradient(3 * std::ssize(term.vertices));
  for (int i = 0; i < std::ssize(term.vertices); ++i) gradient.segment<3>(3L * i) = derivatives.gradient(i);
  return gradient;
}

template <class Term>
Eigen::MatrixXd hessian_of(const Term& term, const Points& x) {
  const auto derivatives = term.derivatives(x);
  const int count = static_cast<int>(term.vertices.size());
  Eigen::MatrixXd hessian(3 * count, 3 * count);
  for (int i = 0; i < count; ++i) {
    for (int j = 0; j < count; ++j) hessian.block<3, 3>(3L * i, 3L * j) = derivatives.hessian(i, j);
  }
  return hessian;
}

// Central differences of f(x), a column for each of the term's coordinates.
template <class Term, class Function>
Eigen::MatrixXd differenced(const Term& term, const Points& x, const Function& f) {
  const double step = 1e-8;
  Eigen::MatrixXd columns(f(x).size(), 3 * std::ssize(term.vertices));
  for (int k = 0; k < columns.cols(); ++k) {
    Points more = x;
    Points less = x;
    more[term.vertices[k / 3]][k % 3] += step;
    less[term.vertices[k / 3]][k % 3] -= step;
    columns.col(k) = (f(more) - f(less)) / (2 * step);
  }
  return columns;
}

template <class Term>
void expect_gradient(const Term& term, const Points& x) {
  const Eigen::VectorXd expected =
      differenced(term, x, [&](const Points& at) { return Eigen::VectorXd{{term.value(at)}}; }).transpose();
  ASSERT_GT(expected.norm(), 0);
  EXPECT_LT((gradient_of(term, x) - expected).norm(), 1e-5 * expected.norm());
  const Eigen::VectorXd curvatures = Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd>(hessian_of(term, x)).eigenvalues();
  EXPECT_GE(curvatures.minCoeff(), -1e-10 * curvatures.maxCoeff());
}

template <class Term>
Eigen::MatrixXd differenced_hessian(const Term& term, const Points& x) {
  return differenced(term, x, [&](const Points& at) { return gradient_of(term, at); });
}

template <class Term>
void expect_hessian(const Term& term, const Points& x) {
  const Eigen::MatrixXd expected = differenced_hessian(term, x);
  ASSERT_GT(expected.norm(), 0);
  EXPECT_LT((hessian_of(term, x) - expected).norm(), 1e-5 * expected.norm());
}

Mesh crumpled_patch(Random& random) {
  Mesh patch = grid(3, 3, 0.1, 0.1);
  patch.vertices = shaken(patch.vertices, 0.01, random);
  return patch;
}

double elastic_energy(const Cloth& cloth, const Points& x) {
  double energy = 0;
  for (const Membrane& face : cloth.faces) energy += face.value(x);
  for (const Bending& fold : cloth.folds) energy += fold.value(x);
  return energy;
}

TEST(Membrane, MatchesFiniteDifferences) {
  Random random(1);
  const Cloth cloth(crumpled_patch(random), {});
  const Points wrinkled = shaken(cloth.rest.vertices, 0.005, random);
  Points taut = shaken(cloth.rest.vertices, 1e-4, random);
  for (Vec3& point : taut) point *= 1.1;
  for (const Membrane& face : cloth.faces) {
    expect_gradient(face, wrinkled);
    expect_hessian(face, taut);
  }
}

TEST(Membrane, HasThePapersEnergyUnderUniformStretchAndShear) {
  const Cloth cloth(grid(5, 4, 2, 3), {});
  Mesh deformed = cloth.rest;
  transform(deformed, Eigen::Affine3d(Mat3{{1.1, 0, 0.06}, {0, 1, 0}, {0, 0, 0.8}}));
  const double weft = std::hypot(0.06, 0.8);
  const double stretch = 0.1 * 0.1 + 100 * std::pow(0.1, 3) + std::pow(weft - 1, 2);
  const double expected = 6 * 1e-3 * (1e6 / (2 * 1.49) * stretch + 5e6 * std::pow(1.1 * 0.06, 2));
  EXPECT_NEAR(elastic_energy(cloth, deformed.vertices), expected, 1e-9 * expected);
}

TEST(Bending, MatchesFiniteDifferences) {
  Random random(2);
  const Cloth cloth(crumpled_patch(random), {});
  const Points bent = shaken(cloth.rest.vertices, 0.02, random);
  for (const Bending& fold : cloth.folds) {
    expect_gradient(fold, bent);
    expect_hessian(fold, cloth.rest.vertices);
  }
}

TEST(Elasticity, IgnoresRigidMotion) {
  Random random(3);
  const Cloth cloth(crumpled_patch(random), {});
  const Mesh deformed{shaken(cloth.rest.vertices, 0.005, random), {}, {}};
  const double energy = elastic_energy(cloth, deformed.vertices);
  EXPECT_NEAR(elastic_energy(cloth, placed(deformed, {1, 2, 3}, 2, random.direction()).vertices), energy,
              1e-9 * energy);
  EXPECT_LT(elastic_energy(cloth, cloth.rest.vertices), 1e-20);
}

const Pair kVertexFace{PairKind::vertex_face, {0, 1, 2, 3}};
const Pair kEdgeEdge{PairKind::edge_edge, {0, 1, 2, 3}};
const Points kOverAFace{{0.01, 1e-3, 0.012}, {0, 0, 0}, {0.03, 0, 0}, {0, 0, 0.03}};

TEST(Barrier, MatchesFiniteDifferences) {
  const std::vector<std::pair<Pair, Points>> cases{
      {kVertexFace, kOverAFace},
      {kVertexFace, {{0.01, 5e-4, -5e-4}, {0, 0, 0}, {0.03, 0, 0}, {0, 0, 0.03}}},   // beside an edge
      {kVertexFace, {{-5e-4, 5e-4, -5e-4}, {0, 0, 0}, {0.03, 0, 0}, {0, 0, 0.03}}},  // beside a corner
      {kEdgeEdge, {{-0.01, 1e-3, 0}, {0.02, 1e-3, 0}, {0, 0, -0.01}, {0.003, 0, 0.02}}},
      {kEdgeEdge, {{-0.01, 1e-3, 0}, {0.02, 1e-3, 0}, {-0.01, 0, -2e-4}, {0.02, 0, 3e-4}}},  // fading, nearly parallel
  };
  for (const auto& [pair, x] : cases) expect_gradient(Barrier(pair, x, 100, 2e-3, 1e-5), x);

  // With the face held still, the points of contact do not matter, and the Hessian is exact.
  const Barrier barrier(kVertexFace, kOverAFace, 100, 2e-3, 1e-5);
  const Mat3 expected = differenced_hessian(barrier, kOverAFace).topLeftCorner<3, 3>();
  EXPECT_LT((barrier.derivatives(kOverAFace).hessian(0, 0) - expected).norm(), 1e-5 * expected.norm());
}

TEST(Barrier, IsZeroBeyondItsReachAndInfiniteAtItsSkin) {
  EXPECT_EQ(Barrier(kVertexFace, kOverAFace, 100, 0.9e-3, 0).value(kOverAFace), 0);
  EXPECT_NEAR(Barrier(kVertexFace, kOverAFace, 100, 2e-3, 0).value(kOverAFace), 1e-4 * std::numbers::ln2, 1e-15);
  EXPECT_TRUE(std::isinf(Barrier(kVertexFace, kOverAFace, 100, 2e-3, 1.1e-3).value(kOverAFace)));
}

TEST(Friction, MatchesFiniteDifferencesStuckAndSliding) {
  Random random(4);
  const Friction friction(kVertexFace, closest_points(kVertexFace, kOverAFace), kOverAFace, 0.3, 1e-3);
  for (const double move : {3e-4, 2e-2}) {
    const Points x = shaken(kOverAFace, move, random);
    expect_gradient(friction, x);
    expect_hessian(friction, x);
  }
  Points slid = kOverAFace;
  slid[0].x() += 0.01;
  EXPECT_LT((friction.derivatives(slid).gradient(0) - Vec3(0.3, 0, 0)).norm(), 1e-12);
}

}  // namespace
}  // namespace muslin
