// Times one factorisation and solve of a sheet's matrix on one thread: Muslin's beside Eigen's, both already ordered.
#include <benchmark/benchmark.h>
#include <omp.h>

#include <Eigen/SparseCholesky>

#include "muslin/physics/cholesky.hpp"

namespace muslin {
namespace {

BlockMatrix sheet_matrix(const benchmark::State& state) {
  const auto side = static_cast<int>(state.range(0));
  BlockMatrix matrix(side * side, unique_edges(grid(side, side, 1, 1).triangles));
  for (Mat3& block : matrix.blocks) block.setConstant(-1);
  for (int row = 0; row < matrix.rows(); ++row) matrix.diagonal(row) = Mat3::Constant(6) + Mat3::Identity();
  return matrix;
}

void muslin_cholesky(benchmark::State& state) {
  omp_set_num_threads(1);
  const BlockMatrix matrix = sheet_matrix(state);
  const Points force(matrix.rows(), Vec3::Ones());
  Cholesky cholesky(matrix);
  while (state.KeepRunning()) {
    if (!cholesky.factor(matrix)) state.SkipWithError("the matrix is not positive definite");
    benchmark::DoNotOptimize(cholesky.solve(force));
  }
}

void eigen_ldlt(benchmark::State& state) {
  const BlockMatrix blocks = sheet_matrix(state);
  std::vector<Eigen::Triplet<double>> entries;
  for (int row = 0; row < blocks.rows(); ++row) {
    for (int slot = blocks.offsets[row]; slot < blocks.offsets[row + 1]; ++slot) {
      for (int k = 0; k < 9; ++k)
        entries.emplace_back(3 * row + k % 3, 3 * blocks.columns[slot] + k / 3, blocks.blocks[slot](k));
    }
  }
  Eigen::SparseMatrix<double> matrix(3L * blocks.rows(), 3L * blocks.rows());
  matrix.setFromTriplets(entries.begin(), entries.end());
  const Eigen::VectorXd force = Eigen::VectorXd::Ones(matrix.rows());
  Eigen::SimplicialLDLT<Eigen::SparseMatrix<double>, Eigen::Upper> ldlt(matrix);
  while (state.KeepRunning()) {
    ldlt.factorize(matrix);
    benchmark::DoNotOptimize(ldlt.solve(force).eval());
  }
}

BENCHMARK(muslin_cholesky)->Arg(32)->Arg(60)->Arg(128)->Unit(benchmark::kMillisecond);
BENCHMARK(eigen_ldlt)->Arg(32)->Arg(60)->Arg(128)->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace muslin

BENCHMARK_MAIN();
