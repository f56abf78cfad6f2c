#include "muslin/physics/cholesky.hpp"

#include <gtest/gtest.h>
#include <hwy/targets.h>

#include "support/scenes.hpp"

namespace muslin {
namespace {

// Springs along a sheet's edges, and between random vertices as contacts would be.
BlockMatrix random_matrix(int side, Random& random) {
  Triangles joins = grid(side, side, 1, 1).triangles;
  const int rows = side * side + 1;  // the last is loose
  for (int contact = 0; contact < side - 2; ++contact) {
    const int a = random.integer(0, side * side / 2 - 1);
    const int b = random.integer(side * side / 2, side * side - 2);
    joins.push_back({a, b, b + 1});
  }
  BlockMatrix matrix(rows, unique_edges(joins));
  for (int row = 0; row < rows; ++row) {
    matrix.diagonal(row) += 0.01 * Mat3::Identity();
    for (int slot = matrix.offsets[row] + 1; slot < matrix.offsets[row + 1]; ++slot) {
      const Vec3 a = random.direction();
      const Vec3 b = random.direction();
      matrix.diagonal(row) += a * a.transpose();
      matrix.diagonal(matrix.columns[slot]) += b * b.transpose();
      matrix.blocks[slot] = a * b.transpose();
    }
  }
  return matrix;
}

Points times(const BlockMatrix& matrix, const Points& x) {
  Points product(x.size(), Vec3::Zero());
  for (int row = 0; row < matrix.rows(); ++row) {
    for (int slot = matrix.offsets[row]; slot < matrix.offsets[row + 1]; ++slot) {
      const int column = matrix.columns[slot];
      product[row] += matrix.blocks[slot] * x[column];
      if (column != row) product[column] += matrix.blocks[slot].transpose() * x[row];
    }
  }
  return product;
}

TEST(Cholesky, RecoversAKnownSolutionAsThePatternChanges) {
  for (const int64_t target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    Random random(1);
    Cholesky cholesky{BlockMatrix()};
    for (const int side : {2, 40, 7}) {
      const BlockMatrix matrix = random_matrix(side, random);
      const Points known = shaken(Points(matrix.rows(), Vec3::Zero()), 1, random);
      cholesky.reshape(matrix);
      ASSERT_TRUE(cholesky.factor(matrix));
      const Points solved = cholesky.solve(times(matrix, known));
      for (int v = 0; v < matrix.rows(); ++v)
        ASSERT_LT((solved[v] - known[v]).norm(), 1e-10) << hwy::TargetName(target);
    }
  }
  hwy::SetSupportedTargetsForTest(0);
}

TEST(Cholesky, RefusesAMatrixThatIsNotPositiveDefinite) {
  Random random(2);
  BlockMatrix matrix = random_matrix(10, random);
  matrix.diagonal(42)(1, 1) = -1;
  EXPECT_FALSE(Cholesky(matrix).factor(matrix));
}

}  // namespace
}  // namespace muslin
