#pragma once

#include <ATen/CPUGeneratorImpl.h>
#include <ATen/ops/randn.h>
#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>

#include "muslin/mesh/random.hpp"
#include "muslin/network/inference.hpp"
#include "muslin/network/network.hpp"
#include "support/gpu.hpp"

namespace muslin {

// The variable serves a test program that was carried to another machine.
inline std::filesystem::path golden(const std::string& name) {
  const char* folder = std::getenv("MUSLIN_GOLDEN_DIR");
  return std::filesystem::path(folder ? folder : MUSLIN_SOURCE_DIR "/tests/data/golden") / name;
}

// Standard normal, and the same on every run.
inline Tensor noise(at::IntArrayRef shape, uint64_t seed) {
  return at::randn(shape, at::detail::createCPUGenerator(seed));
}

inline double largest(const Tensor& x) { return x.abs().max().item<double>(); }

// The largest difference, as a share of the largest expected value, which must not be zero.
inline double relative_error(const Tensor& actual, const Tensor& expected) {
  EXPECT_EQ(actual.sizes(), expected.sizes());
  return largest(actual.to(at::kDouble) - expected.to(at::kDouble)) / largest(expected);
}

// A sheet with no symmetry, so that no two vertices tie as anchors.
inline Mesh uneven_sheet(int columns, int rows) {
  Mesh sheet = grid(columns, rows, 1.0, 0.8);
  Random random(7);
  for (Vec3& vertex : sheet.vertices) vertex += random.in_cube(0.2 / columns);
  return sheet;
}

// Weights in which every tensor moves the output; untrained biases and heads are zero.
inline Model lively_model(const NetworkConfig& config) {
  Model model = Model::random(config, 1);
  uint64_t seed = 0;
  for (const Tensor& parameter : model.network().parameters()) {
    parameter.detach().add_(noise(parameter.sizes(), ++seed), 0.5 / std::sqrt(config.width));
  }
  return model;
}

inline Tensor corrected(Corrector& corrector, const Tensor& features) {
  Tensor out = features.new_empty({features.size(0), 3});
  corrector.correct({features.data_ptr<float>(), static_cast<size_t>(features.numel())},
                    {out.data_ptr<float>(), static_cast<size_t>(out.numel())});
  return out;
}

inline Tensor corrected(const Model& model, const Mesh& rest, const Tensor& features, InferenceOptions options = {}) {
  Corrector corrector(model, rest, options);
  return corrected(corrector, features);
}

// Differences the loss along each parameter's own gradient.
inline void expect_gradients_match_differences(const Model& model, const std::function<Tensor()>& loss) {
  loss().backward();
  const at::NoGradGuard no_gradients;
  for (const auto& [name, parameter] : model.network().tensors()) {
    if (name.ends_with(".basis")) continue;
    ASSERT_TRUE(parameter.grad().defined()) << name;
    const auto slope = parameter.grad().norm().item<double>();
    const double length = std::min(0.05, 0.1 / slope);
    const Tensor start = parameter.clone(), step = parameter.grad() * (length / slope);
    const auto loss_at = [&, &parameter = parameter](const Tensor& value) {
      parameter.copy_(value);
      return loss().item<double>();
    };
    EXPECT_NEAR((loss_at(start + step) - loss_at(start - step)) / (2 * length), slope, 0.02 * slope) << name;
    parameter.copy_(start);
  }
}

}  // namespace muslin
