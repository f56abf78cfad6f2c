#pragma once

#include <memory>
#include <span>
#include <vector>

#include "muslin/mesh/patches.hpp"
#include "muslin/mesh/track.hpp"
#include "muslin/network/model.hpp"
#include "muslin/network/options.hpp"

// Both classes take the weights as they are at construction, and do once whatever is fixed for the mesh. Each object
// serves one thread at a time, with as many OpenMP threads as that thread has; separate objects may run at once.
namespace muslin {

// Runs a model with the correction head on one graph, with a token for each of its vertices.
class Corrector {
 public:
  Corrector(const Model& model, const SurfaceGraph& rest, InferenceOptions options = {});
  Corrector(Corrector&&) noexcept;
  Corrector& operator=(Corrector&&) noexcept;
  ~Corrector();

  // Both are row-major: features [vertices, feature_count] and out [vertices, 3].
  void correct(std::span<const float> features, std::span<float> out);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

// One frame of input to the paper's head. Displacements are from the frame before, in metres.
struct PredictorFrame {
  Frame cloth, cloth_displacement;        // at frame t
  Frame collider, collider_displacement;  // at frame t + block
};

// Runs a model with the paper's head on one cloth and one collider.
class Predictor {
 public:
  Predictor(const Model& model, const Mesh& rest, const Triangles& collider_triangles, InferenceOptions options = {});
  Predictor(Predictor&&) noexcept;
  Predictor& operator=(Predictor&&) noexcept;
  ~Predictor();

  // From whole blocks of consecutive frames, up to the model's context, the cloth in the `block` frames that follow
  // them.
  std::vector<Frame> predict(std::span<const PredictorFrame> frames);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace muslin
