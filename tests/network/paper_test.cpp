#include <ATen/detail/CUDAHooksInterface.h>
#include <ATen/ops/stack.h>
#include <ATen/ops/tensor.h>

#include "muslin/io/dataset.hpp"
#include "muslin/io/npz.hpp"
#include "network/support.hpp"
#include "support/files.hpp"

namespace muslin {
namespace {

Tensor expected_array(const std::string& name) {
  const NpzReader file(golden("expected.npz"));
  return at::tensor(file.read<float>(name)).view(file.shape(name));
}

PredictorFrame input_at(const Trajectory& run, size_t frame, size_t block) {
  const Frame& collider = run.collider_at(frame + block);
  return {run.cloth[frame], to_frame(run.displacement_at(frame)), collider,
          difference(collider, run.collider_at(frame + block - 1))};
}

FrameTensors as_tensors(const PredictorFrame& frame) {
  return {to_tensor(frame.cloth), to_tensor(frame.cloth_displacement), to_tensor(frame.collider),
          to_tensor(frame.collider_displacement)};
}

class PaperHead : public testing::Test {
 protected:
  Tensor rollout(const Model& model, InferenceOptions options = {}) const {
    const size_t block = model.config().block;
    Predictor predictor(model, scene.rest, scene.collider_triangles, options);
    Trajectory run = scene;
    run.cloth.resize(block);
    while (run.cloth.size() < scene.cloth.size()) {
      std::vector<PredictorFrame> inputs;
      for (size_t t = run.cloth.size() - block; t < run.cloth.size(); ++t) inputs.push_back(input_at(run, t, block));
      for (const Frame& frame : predictor.predict(inputs)) run.cloth.push_back(frame);
    }
    std::vector<Tensor> frames;
    for (size_t frame = 0; frame < run.cloth.size(); ++frame) frames.push_back(to_tensor(run.cloth[frame]));
    return at::stack(frames);
  }

  Tensor forward(const Model& model, const std::vector<FrameTensors>& frames) const {
    return model.network().forward(frames, MeshContext(model.config(), scene.rest),
                                   ColliderContext(scene.collider_triangles, std::ssize(scene.collider[0])));
  }

  std::vector<FrameTensors> first_frames(size_t count) const {
    std::vector<FrameTensors> frames;
    for (size_t t = 0; t < count; ++t) frames.push_back(as_tensors(input_at(scene, t, 1)));
    return frames;
  }

  const Trajectory scene = read_trajectory(golden("sim_00000.npz"));
  const Model block1 = Model::load(golden("block1.pt")), block2 = Model::load(golden("block2.pt"));
};

TEST_F(PaperHead, MatchesTheAuthorsRollout) {
  const Tensor error = rollout(block1) - expected_array("rollout_block1");
  EXPECT_LT(largest(error[1]), 1e-4);
  EXPECT_LT(largest(error), 1e-2);  // rounding grows fivefold a frame
}

TEST_F(PaperHead, MatchesTheAuthorsRolloutInBlocksOfTwo) {
  const Tensor error = rollout(block2) - expected_array("rollout_block2");
  EXPECT_LT(largest(error.slice(0, 2, 4)), 1e-4);
  EXPECT_LT(largest(error), 1e-2);
}

TEST_F(PaperHead, MatchesTheAuthorsMaskedCall) {
  EXPECT_LT(largest(forward(block1, first_frames(3)) - expected_array("causal_block1")), 1e-4);
}

TEST_F(PaperHead, ABlockSeesItselfAndEarlierBlocksOnly) {
  const Tensor before = forward(block2, first_frames(4));
  const auto change_from_moving = [&](int frame) {
    std::vector<FrameTensors> frames = first_frames(4);
    frames[frame].cloth += 0.01;
    return (forward(block2, frames) - before).abs().amax({1, 2});
  };
  EXPECT_GT(change_from_moving(1).min().item<float>(), 1e-4);
  const Tensor change = change_from_moving(3);
  EXPECT_EQ(largest(change.slice(0, 0, 2)), 0);
  EXPECT_GT(change[2].item<float>(), 1e-4);
}

TEST_F(PaperHead, GradientsReachEveryParameterThroughTheFoldedMaps) {
  const Tensor target = noise({2, std::ssize(scene.rest.vertices), 3}, 3);
  std::vector<FrameTensors> frames = first_frames(2);
  for (FrameTensors& frame : frames) {  // fast enough that the velocity layers' slopes stand clear of rounding
    frame.cloth_displacement = 10 * noise(frame.cloth.sizes(), 4);
    frame.collider_displacement = 10 * noise(frame.collider.sizes(), 5);
  }
  expect_gradients_match_differences(block1, [&] { return (forward(block1, frames) * target).sum(); });
}

TEST_F(PaperHead, NoticesWhenAStillColliderMovesOrStops) {
  Predictor predictor(block1, scene.rest, scene.collider_triangles);
  PredictorFrame frame = input_at(scene, 1, 1);
  const auto expect_fresh = [&] {
    EXPECT_LT(largest(to_tensor(predictor.predict({&frame, 1})[0]) - forward(block1, {as_tensors(frame)})[0]), 1e-5);
  };
  expect_fresh();
  frame.cloth[0].x() += 0.1f;
  expect_fresh();
  frame.collider[0].y() += 0.1f;
  expect_fresh();
  frame.collider_displacement[0].y() += 5;
  expect_fresh();
}

TEST_F(PaperHead, ABigMeshInPiecesEqualsTheWhole) {
  const Mesh big = uneven_sheet(185, 180);
  PredictorFrame frame = input_at(scene, 0, 1);
  frame.cloth = frame.cloth_displacement = to_frame(big.vertices);
  const Tensor whole = block1.network().forward({as_tensors(frame)}, MeshContext(block1.config(), big),
                                                ColliderContext(scene.collider_triangles, std::ssize(frame.collider)));
  EXPECT_TRUE(to_tensor(Predictor(block1, big, scene.collider_triangles).predict({&frame, 1})[0]).equal(whole[0]));
}

TEST_F(PaperHead, RunsWithoutACollider) {
  const PredictorFrame frame{scene.cloth[0], to_frame(scene.displacement_at(0)), {}, {}};
  const Tensor alone = to_tensor(Predictor(block1, scene.rest, {}).predict({&frame, 1})[0]);
  const Tensor expected =
      block1.network().forward({as_tensors(frame)}, MeshContext(block1.config(), scene.rest), ColliderContext({}, 0));
  EXPECT_LT(relative_error(alone, expected[0]), 1e-5);
}

TEST_F(PaperHead, Int8IsCloseButNotEqual) {
  const Model model = lively_model({.width = 132, .latents = 16, .layers = 2, .latent_hidden = 200});
  const Tensor exact = rollout(model)[1];
  const auto error = ((rollout(model, {Precision::int8})[1] - exact).norm() / exact.norm()).item<double>();
  EXPECT_GT(error, 1e-4);
  EXPECT_LT(error, 0.05);
}

TEST_F(PaperHead, RefusesInputsOfTheWrongSize) {
  Predictor predictor(block1, scene.rest, scene.collider_triangles);
  std::vector<PredictorFrame> frames(2, input_at(scene, 0, 1));
  EXPECT_THAT([&] { predictor.predict(frames); }, FailsWith("up to 1 in all, not 2"));
  frames[0].cloth.pop_back();
  EXPECT_THAT([&] { predictor.predict({&frames[0], 1}); }, FailsWith("80 vertices, not 81"));
  frames[1].collider.pop_back();
  EXPECT_THAT([&] { predictor.predict({&frames[1], 1}); }, FailsWith("35 positions"));
  EXPECT_THAT([&] { forward(block1, first_frames(4)); }, FailsWith("from 1 to 3 frames"));
  EXPECT_THAT([&] { Corrector(block1, scene.rest); }, FailsWith("predicts positions"));
}

TEST_F(PaperHead, RefusesAPrecisionThatTheDeviceLacks) {
  EXPECT_THAT([&] { rollout(block1, {Precision::float16, Device::cpu}); }, FailsWith("float16", "cuda"));
  EXPECT_THAT([&] { rollout(block1, {Precision::int8, Device::cuda}); }, FailsWith("int8", "CPU"));
}

TEST_F(PaperHead, SaysWhenThereIsNoGpu) {
  if (has_gpu()) GTEST_SKIP() << "this machine has a GPU";
  EXPECT_THAT([&] { rollout(block1, {Precision::float16, Device::cuda}); }, FailsWith("needs an NVIDIA GPU"));
}

TEST_F(PaperHead, LibTorchFindsCudaLibrariesLoadedAfterInferenceOnTheCpu) {
  const auto load_late = [&] {
    rollout(block1);
    try {
      check_options({.device = Device::cuda});
    } catch (const Error&) {  // with no GPU, the libraries are loaded all the same
    }
    std::_Exit(at::detail::getCUDAHooks().isBuilt() ? 0 : 1);
  };
  GTEST_FLAG_SET(death_test_style, "threadsafe");  // a fresh process, in which no test has trained
  EXPECT_EXIT(load_late(), testing::ExitedWithCode(0), "");
}

// Runs on the CPU the operators that the GPU would run.
TEST_F(PaperHead, LibTorchsOperatorsInFloat16StayCloseToTheAuthors) {
  NamedTensors halves;
  for (const auto& [name, tensor] : block1.network().tensors()) {
    halves[name] = tensor.detach().to(name.ends_with(".basis") ? at::kFloat : at::kHalf);
  }
  const Tensor out = Network(block1.config(), halves)
                         .forward(first_frames(3), MeshContext(block1.config(), scene.rest),
                                  ColliderContext(scene.collider_triangles, std::ssize(scene.collider[0])));
  EXPECT_LT(relative_error(out, expected_array("causal_block1")), 0.02);
}

TEST_F(PaperHead, MatchesTheAuthorsOnTheGpu) {
  if (!has_gpu()) GTEST_SKIP() << "no GPU";
  for (const Model& model : {block1, block2}) {
    const int block = model.config().block;
    const Tensor expected = expected_array("rollout_block" + std::to_string(block));
    const Tensor error = rollout(model, {Precision::float32, Device::cuda}) - expected;
    EXPECT_LT(largest(error[block]), 1e-4);
    EXPECT_LT(largest(error), 1e-2);
    EXPECT_LT(relative_error(rollout(model, {Precision::float16, Device::cuda})[block], expected[block]), 0.02);
  }
}

}  // namespace
}  // namespace muslin
