#include "muslin/simulation/truss.hpp"

#include <gtest/gtest.h>

#include <Eigen/Cholesky>
#include <numeric>

#include "muslin/mesh/random.hpp"
#include "support/scenes.hpp"

namespace muslin {
namespace {

TEST(Truss, GivesWhatADenseSolveDoes) {
  Mesh shell = grid(30, 30, 1, 1);
  for (Vec3& point : shell.vertices) point.y() = 0.2 * std::sin(7 * point.x()) * point.z();
  const SurfaceGraph graph = Patches(shell, 90).graph;
  const auto count = static_cast<Eigen::Index>(graph.places.size());
  const double mean_area = std::reduce(graph.areas.begin(), graph.areas.end()) / static_cast<double>(count);

  Random random(4);
  std::vector<Truss::Joint> joints(count);
  Eigen::MatrixXd stiffness = Eigen::MatrixXd::Zero(3 * count, 3 * count), loads(3 * count, 4);
  for (Eigen::Index i = 0; i < count; ++i) {
    const Vec3 normal = random.chance(0.2) ? random.direction() : Vec3::Zero();
    const double size = graph.areas[i] / mean_area;
    Eigen::Matrix<double, 3, 4> load;
    for (int j = 0; j < 4; ++j) load.col(j) = random.normal() + j * graph.places[i];
    joints[i] = {graph.places[i].cast<float>(), (normal * normal.transpose()).cast<float>(),
                 load.transpose().cast<float>()};
    stiffness.block<3, 3>(3 * i, 3 * i) = normal * normal.transpose() + Truss::kInertia * size * Mat3::Identity();
    loads.middleRows<3>(3 * i) = size * load;
  }
  for (const auto& [a, b] : graph.edges) {
    Eigen::VectorXd stretch = Eigen::VectorXd::Zero(3 * count);
    stretch.segment<3>(3L * a) = (graph.places[a] - graph.places[b]).normalized();
    stretch.segment<3>(3L * b) = -stretch.segment<3>(3L * a);
    stiffness += stretch * stretch.transpose();
  }
  const Eigen::MatrixXd expected = stiffness.llt().solve(loads);

  Eigen::MatrixXd moves(3 * count, 4);
  Eigen::Index row = 0;
  for (const Truss::Cases& move : Truss(graph).solve(joints))
    moves.middleRows<3>(3 * row++) = move.transpose().cast<double>();
  for (int j = 0; j < 4; ++j) EXPECT_LT((moves - expected).col(j).norm(), 0.1 * expected.col(j).norm()) << j;
}

}  // namespace
}  // namespace muslin
