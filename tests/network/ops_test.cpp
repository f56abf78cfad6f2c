#include <ATen/ops/cat.h>
#include <ATen/ops/gelu.h>
#include <ATen/ops/linspace.h>
#include <ATen/ops/tensor.h>
#include <ATen/ops/zeros.h>
#include <hwy/targets.h>

#include "muslin/network/ops/mix_vectors.hpp"
#include "network/support.hpp"

namespace muslin {
namespace {

using Tensors = std::vector<Tensor>;
using Operation = std::function<Tensor(const Tensors&)>;

void on_each_instruction_set(const std::function<void()>& check) {
  for (const int64_t target : hwy::SupportedAndGeneratedTargets()) {
    SCOPED_TRACE(hwy::TargetName(target));
    hwy::SetSupportedTargetsForTest(target);
    check();
  }
  hwy::SetSupportedTargetsForTest(0);
}

// The output, then the gradient of a random projection of it with respect to each input.
Tensors output_and_gradients(const Operation& operation, const Tensors& values, at::ScalarType type) {
  Tensors inputs;
  for (const Tensor& value : values) inputs.push_back(value.to(type).clone().requires_grad_());
  Tensors results{operation(inputs)};
  (results[0] * noise(results[0].sizes(), 99).to(type)).sum().backward();
  for (const Tensor& input : inputs) results.push_back(input.grad());
  return results;
}

// Float32 runs our kernels, and float64 runs LibTorch's operators and its autograd.
void expect_kernels_match(const Operation& operation, const Operation& reference,
                          const std::vector<std::vector<int64_t>>& shapes) {
  Tensors values;
  for (const auto& shape : shapes) values.push_back(noise(shape, values.size()));
  const Tensors expected = output_and_gradients(reference, values, at::kDouble);
  on_each_instruction_set([&] {
    const Tensors actual = output_and_gradients(operation, values, at::kFloat);
    for (size_t i = 0; i < expected.size(); ++i)
      EXPECT_LT(relative_error(actual[i], expected[i]), 2e-5) << "result " << i;
    EXPECT_LT(relative_error(operation(values), expected[0]), 2e-5) << "without gradients";
  });
}

void expect_kernels_match(const Operation& operation, const std::vector<std::vector<int64_t>>& shapes) {
  expect_kernels_match(operation, operation, shapes);
}

TEST(Kernels, Linear) {
  using enum Activation;
  for (const Activation f : {none, gelu, gated_gelu, gated_silu}) {
    // Sizes either side of a vector, a panel, a block of rows and a panel's depth. The last is packed for its gradient.
    for (const auto [rows, inputs, outputs] :
         {std::array{1, 3, 2}, {67, 51, 96}, {1100, 64, 150}, {13, 801, 134}, {263, 70, 518}}) {
      SCOPED_TRACE(testing::Message() << static_cast<int>(f) << ": " << rows << " x " << inputs << " x " << outputs);
      const double scale = 1 / std::sqrt(inputs);
      expect_kernels_match(
          [&](const Tensors& t) { return Linear({t[1] * scale, t[2]}, f)(t[0], t[3]); },
          {{rows, inputs}, {outputs, inputs}, {outputs}, {rows, kernels::is_gated(f) ? outputs / 2 : outputs}});
    }
  }
}

TEST(Kernels, GeluHoldsFarIntoBothTails) {
  const Tensor x = at::cat({at::linspace(-12, 12, 4001), at::tensor({-1e30f, -300.f, 300.f, 1e30f})}).unsqueeze(1);
  const Tensor y = Linear({x.new_ones({1, 1}), {}}, Activation::gelu)(x);
  EXPECT_LT(largest((y - at::gelu(x.to(at::kDouble))) / x.abs().clamp_min(1)), 5e-7);
}

TEST(Kernels, LayerNorm) {
  for (const int width : {5, 48, 70}) {
    expect_kernels_match([](const Tensors& t) { return LayerNorm{t[1], t[2]}(t[0] + 10); },
                         {{131, width}, {width}, {width}});
  }
}

TEST(Kernels, Attention) {
  for (const auto [queries, keys, heads, width] : {std::array{1, 2, 1, 3}, {70, 301, 4, 64}, {600, 17, 2, 50}}) {
    const DistanceBias bias{3 * noise({queries, 4}, 5), noise({keys, 4}, 6), noise({heads}, 7).abs().clamp_max(0.5)};
    for (const DistanceBias& used : {DistanceBias{}, bias}) {
      SCOPED_TRACE(testing::Message() << queries << " x " << keys << (used.sharpness.defined() ? " biased" : ""));
      expect_kernels_match([&, heads = heads](const Tensors& t) { return attend(t[0], t[1], heads, used); },
                           {{queries, width}, {keys, 2 * width}});
    }
  }
}

TEST(Kernels, SparseNeighbourMeansEqualDenseOnes) {
  Mesh sheet = uneven_sheet(7, 6);
  sheet.vertices.emplace_back(2, 2, 2);  // has no neighbours
  const int64_t count = std::ssize(sheet.vertices);
  Tensor dense = at::zeros({count, count}, at::kDouble);
  for (const Triangle& triangle : sheet.triangles) {
    for (const int a : triangle) {
      for (const int b : triangle) dense[a][b] = a != b;
    }
  }
  dense /= dense.sum(1, true).clamp_min(1);
  const GroupMean neighbours = MeshContext(NetworkConfig::paper(), sheet).neighbours;
  const Operation sparse = [&](const Tensors& t) { return neighbours.gelu_of_mean(t[0], t[1], t[2]); };
  const std::vector<std::vector<int64_t>> shapes(3, {count, 85});
  expect_kernels_match(sparse, [&](const Tensors& t) { return at::gelu(dense.mm(t[0]) + t[1]) + t[2]; }, shapes);
  expect_kernels_match(sparse, shapes);
}

TEST(Kernels, MixVectors) {
  const Tensor head = at::tensor({1.f, 2.f, 3.f, 10.f, -1.f}).unsqueeze(0);
  const Tensor features = at::tensor({1.f, 0.f, 2.f, 0.f, 5.f, 1.f, 77.f}).unsqueeze(0);
  EXPECT_TRUE(mix_vectors(head, features)[0].equal(at::tensor({11.f, -3.f, 22.f})));
  expect_kernels_match([](const Tensors& t) { return mix_vectors(t[0], noise({9, 14}, 4)); }, {{9, 7}});
}

TEST(Kernels, Int8LinearStaysWithinItsRounding) {
  // Rows of different size around a large mean, and more rows than one block.
  const Tensor x = noise({600, 141}, 1) * (0.5 * noise({600, 1}, 2)).exp() + 5 * noise({141}, 6);
  const Affine map{noise({130, 141}, 3), noise({130}, 4)};
  for (const Activation f : {Activation::none, Activation::gated_silu}) {
    const Tensor residual = noise(Linear(map, f)(x).sizes(), 5), exact = Linear(map, f)(x, residual);
    on_each_instruction_set([&] {
      const Tensor rounded = Linear(map, f, {Precision::int8})(x, residual);
      const double error = largest((rounded - exact).norm(2, 1) / exact.norm(2, 1));
      EXPECT_GT(error, 1e-4);
      EXPECT_LT(error, 0.03);
    });
  }
}

}  // namespace
}  // namespace muslin
