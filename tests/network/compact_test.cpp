#include <ATen/ops/cat.h>
#include <ATen/ops/randperm.h>
#include <omp.h>

#include <future>

#include "muslin/network/anchors.hpp"
#include "network/support.hpp"
#include "support/files.hpp"

namespace muslin {
namespace {

class CorrectionHead : public testing::Test {
 protected:
  Tensor features_for(const Mesh& mesh) const { return noise({std::ssize(mesh.vertices), config.feature_count}, 2); }

  NetworkConfig config = NetworkConfig::compact();
  const Model model = lively_model(config);
  const Mesh sheet = uneven_sheet(13, 11);
  const Tensor features = features_for(sheet);
};

TEST_F(CorrectionHead, StartsByGivingZero) {
  EXPECT_EQ(largest(corrected(Model::random(config, 1), sheet, features)), 0);
}

TEST_F(CorrectionHead, InferenceEqualsLibTorchsOperatorsInDoublePrecision) {
  for (const int width : {32, 48, 64}) {
    config.width = width;
    const Model sized = lively_model(config);
    NamedTensors doubles;
    for (const auto& [name, tensor] : sized.network().tensors()) doubles[name] = tensor.detach().to(at::kDouble);
    const Tensor expected = Network(config, doubles).forward(features.to(at::kDouble), MeshContext(config, sheet));
    EXPECT_LT(relative_error(corrected(sized, sheet, features), expected), 1e-5) << width;
  }
}

TEST_F(CorrectionHead, GradientsMatchFiniteDifferences) {
  const MeshContext mesh(config, sheet);
  const Tensor target = noise({features.size(0), 3}, 3);
  expect_gradients_match_differences(model, [&] { return (model.network().forward(features, mesh) * target).sum(); });
}

TEST_F(CorrectionHead, IgnoresVectorsThatArePutBeforeItsFeatures) {
  const Tensor more = at::cat({noise({features.size(0), 6}, 5), features}, 1);
  EXPECT_LT(relative_error(corrected(model.ignoring_first_vectors(2), sheet, more), corrected(model, sheet, features)),
            1e-5);
}

TEST_F(CorrectionHead, JoinedMeshesGiveWhatEachDoesAlone) {
  const Tensor more = noise(features.sizes(), 5);
  for (const int latents : {32, 0}) {
    config.latents = latents;
    const Model sized = lively_model(config);
    const MeshContext first(config, sheet), second(config, grid(11, 13, 2, 0.5));
    const Tensor alone = at::cat({sized.network().forward(features, first), sized.network().forward(more, second)});
    const MeshContext both(std::array{&first, &second}, Device::cpu);
    EXPECT_LT(relative_error(sized.network().forward(at::cat({features, more}), both), alone), 1e-5) << latents;
  }
}

TEST_F(CorrectionHead, DoesNotDependOnTheOrderOfVertices) {
  const Tensor place = at::randperm(features.size(0), at::detail::createCPUGenerator(1));
  const int64_t* new_index = place.data_ptr<int64_t>();
  Mesh shuffled = sheet;
  for (size_t v = 0; v < sheet.vertices.size(); ++v) shuffled.vertices[new_index[v]] = sheet.vertices[v];
  for (Triangle& triangle : shuffled.triangles) {
    for (int& corner : triangle) corner = static_cast<int>(new_index[corner]);
  }
  const Tensor out = corrected(model, shuffled, features.index_copy(0, place, features));
  EXPECT_LT(relative_error(out.index_select(0, place), corrected(model, sheet, features)), 1e-5);
}

TEST_F(CorrectionHead, DoesNotDependOnThePoseOrSizeOfARegularGrid) {
  const Mesh flat = grid(12, 12, 1, 1);
  Mesh posed = flat;
  transform(posed,
            Eigen::Translation3d(5, -2, 9) * Eigen::AngleAxisd(1, Vec3(1, 2, 3).normalized()) * Eigen::Scaling(3.0));
  EXPECT_LT(relative_error(corrected(model, posed, features_for(flat)), corrected(model, flat, features_for(flat))),
            1e-5);
}

TEST_F(CorrectionHead, LatentsCarryNewsBeyondTheGraphLayersReach) {
  const Tensor changed = features.clone();
  changed[0] += 3;
  EXPECT_GT(largest((corrected(model, sheet, changed) - corrected(model, sheet, features))[-1]), 1e-4);
}

TEST_F(CorrectionHead, TheEncoderWeighsVerticesByArea) {
  // The same sheet, with its vertices crowded towards one side. Equal scores then average x over the area.
  Mesh crowded = grid(40, 10, 1, 1);
  for (Vec3& vertex : crowded.vertices) vertex.x() = std::pow(vertex.x() + 0.5, 3);
  const MeshContext mesh(config, crowded);
  DistanceBias bias = mesh.encoder_bias;
  bias.sharpness = bias.sharpness.new_zeros({1});
  const Tensor x = mesh.rest.narrow(1, 0, 1);
  EXPECT_LT(largest(attend(x.new_zeros({mesh.latents, 1}), at::cat({x, x}, 1), 1, bias) - 0.5), 1e-3);
}

TEST_F(CorrectionHead, RunsOnFewerVerticesThanLatentsAndWithALooseVertex) {
  const Mesh scrap{{{0, 0, 0}, {0.1, 0, 0}, {0, 0, 0.1}, {40, 0, 0}}, {{0, 1, 2}}, {}};
  const Tensor out = corrected(model, scrap, features_for(scrap));
  EXPECT_TRUE(out.isfinite().all().item<bool>());
  EXPECT_GT(largest(out), 0);
}

TEST_F(CorrectionHead, ABigMeshInPiecesEqualsTheWhole) {
  const Mesh big = uneven_sheet(160, 160);
  const Tensor many = features_for(big);
  EXPECT_TRUE(corrected(model, big, many).equal(model.network().forward(many, MeshContext(config, big))));
}

TEST_F(CorrectionHead, ThreadsKeepTheirCountAndAgreeExactly) {
  const Mesh mesh = uneven_sheet(40, 30);
  const Tensor input = features_for(mesh), expected = corrected(model, mesh, input);
  std::vector<std::future<void>> runs;
  for (const int threads : {1, 3, 5}) {
    runs.push_back(std::async(std::launch::async, [&, threads] {
      omp_set_num_threads(threads);
      Corrector corrector(model, mesh);
      for (int repeat = 0; repeat < 3; ++repeat) EXPECT_TRUE(corrected(corrector, input).equal(expected));
      EXPECT_EQ(omp_get_max_threads(), threads);
    }));
  }
  for (auto& run : runs) run.get();
}

TEST_F(CorrectionHead, CopiesShareWeightsButClonesAndCorrectorsDoNot) {
  const Tensor before = corrected(model, sheet, features);
  const std::vector<Model> copy_and_clone{model, model.clone()};
  Corrector corrector(model, sheet);
  for (const Tensor& parameter : model.network().parameters()) parameter.detach().mul_(0.5);
  EXPECT_FALSE(corrected(copy_and_clone[0], sheet, features).equal(before));
  EXPECT_TRUE(corrected(copy_and_clone[1], sheet, features).equal(before));
  EXPECT_TRUE(corrected(corrector, features).equal(before));
}

TEST_F(CorrectionHead, RefusesBadInput) {
  EXPECT_THAT([&] { corrected(model, sheet, features.narrow(0, 0, 5)); }, FailsWith("84 features"));
  EXPECT_THAT([&] { Predictor(model, sheet, {}); }, FailsWith("cannot predict positions"));
  const Mesh line{{{0, 0, 0}, {1, 0, 0}, {2, 0, 0}}, {{0, 1, 2}}, {}};
  EXPECT_THAT([&] { Corrector(model, line); }, FailsWith("no area"));
}

TEST_F(CorrectionHead, RunsAndTrainsOnTheGpuAsOnTheCpu) {
  if (!has_gpu()) GTEST_SKIP() << "no GPU";
  const Model on_gpu = model.clone(Device::cuda);
  const Tensor expected = model.network().forward(features, MeshContext(config, sheet));
  EXPECT_LT(relative_error(corrected(model, sheet, features, {Precision::float32, Device::cuda}), expected), 1e-4);
  EXPECT_LT(relative_error(corrected(model, sheet, features, {Precision::float16, Device::cuda}), expected), 0.02);
  expected.square().sum().backward();
  on_gpu.network().forward(features.cuda(), MeshContext(config, sheet, Device::cuda)).square().sum().backward();
  for (const auto& [name, tensor] : on_gpu.network().tensors()) {
    EXPECT_LT(relative_error(tensor.grad().cpu(), model.network().tensors().at(name).grad()), 1e-3) << name;
  }
}

TEST(Anchors, AreEachTheFarthestVertexFromThoseBefore) {
  const Mesh sheet = uneven_sheet(9, 8);
  const Anchors anchors(sheet, 20);
  ASSERT_EQ(anchors.vertices.size(), 20);
  for (size_t count = 1; count < 20; ++count) {
    const auto gap = [&](const Vec3& point) {
      double nearest = 1e9;
      for (size_t i = 0; i < count; ++i)
        nearest = std::min(nearest, (point - sheet.vertices[anchors.vertices[i]]).norm());
      return nearest;
    };
    EXPECT_NEAR(gap(sheet.vertices[anchors.vertices[count]]), gap(std::ranges::max(sheet.vertices, {}, gap)), 1e-4);
  }
  EXPECT_NEAR(Anchors(grid(30, 30, 2, 2), 64).spacing, 0.25, 1e-12);
}

}  // namespace
}  // namespace muslin
