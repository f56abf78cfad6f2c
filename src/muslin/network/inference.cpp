#include "muslin/network/inference.hpp"

#include <ATen/ops/from_blob.h>
#include <c10/core/InferenceMode.h>

#include "muslin/mesh/error.hpp"
#include "muslin/network/device.hpp"
#include "muslin/network/network.hpp"
#include "muslin/network/runtime.hpp"
#include "muslin/network/stages.hpp"

namespace muslin {
namespace {

struct InferenceScope {
  InferenceScope() { prepare_thread(); }
  c10::InferenceMode mode;
};

Stages frozen_stages(const Model& model, Head head, InferenceOptions options) {
  model.network().require_head(head);
  check_options(options);
  return {model.config(), Weights(model.network().tensors(), options)};
}

// The caller's memory, seen as a tensor of this shape.
Tensor borrowed(const void* floats, at::IntArrayRef shape) { return at::from_blob(const_cast<void*>(floats), shape); }

void upload(const Frame& frame, const Tensor& to, std::string_view name) {
  if (std::ssize(frame) != to.size(0)) throw Error("{} has {} vertices, not {}", name, frame.size(), to.size(0));
  to.copy_(borrowed(frame.data(), to.sizes()));
}

int64_t vertices_named(const Triangles& triangles) {
  int last = -1;
  for (const Triangle& triangle : triangles) last = std::max(last, std::ranges::max(triangle));
  return last + 1;
}

}  // namespace

// One frame's collider, encoded again only when it has changed.
class ColliderSlot {
 public:
  ColliderSlot(const SpatialEncoder& encoder, const ColliderContext& context, const Tensor& blank, Device device)
      : positions_(blank.clone()), displacements_(blank.clone()) {
    encode_ = recorded([&encoder, &context, x = positions_,
                        dx = displacements_] { return encoder.collider_keys_values(x, dx, context); },
                       device);
  }

  const Tensor& keys_values(const PredictorFrame& frame) {
    if (std::ssize(frame.collider) < positions_.size(0) ||
        frame.collider_displacement.size() != frame.collider.size()) {
      throw Error("the collider has {} positions and {} displacements, but its triangles need {} of each",
                  frame.collider.size(), frame.collider_displacement.size(), positions_.size(0));
    }
    if (frame.collider != pose_ || frame.collider_displacement != motion_) {
      positions_.copy_(borrowed(frame.collider.data(), positions_.sizes()));
      displacements_.copy_(borrowed(frame.collider_displacement.data(), positions_.sizes()));
      keys_values_ = encode_();
      pose_ = frame.collider;
      motion_ = frame.collider_displacement;
    }
    return keys_values_;
  }

 private:
  Tensor positions_, displacements_, keys_values_;
  Frame pose_, motion_;  // what keys_values_ came from
  Step encode_;
};

struct Corrector::State {
  State(const Model& model, const SurfaceGraph& rest, InferenceOptions options)
      : stages(frozen_stages(model, Head::correction, options)),
        mesh(model.config(), rest, options.device),
        features(mesh.rest.new_zeros({mesh.rest.size(0), model.config().feature_count})),
        step(recorded([this] { return stages.correct(features, mesh); }, options.device)) {}

  Stages stages;
  MeshContext mesh;
  Tensor features;  // [vertices, feature_count]
  Step step;
};

Corrector::Corrector(const Model& model, const SurfaceGraph& rest, InferenceOptions options) {
  const InferenceScope scope;
  state_ = std::make_unique<State>(model, rest, options);
}

Corrector::Corrector(Corrector&&) noexcept = default;
Corrector& Corrector::operator=(Corrector&&) noexcept = default;
Corrector::~Corrector() = default;

void Corrector::correct(std::span<const float> features, std::span<float> out) {
  const InferenceScope scope;
  const at::IntArrayRef shape = state_->features.sizes();
  if (std::ssize(features) != shape[0] * shape[1] || std::ssize(out) != shape[0] * 3) {
    throw Error("the network needs {} features and 3 outputs for each of {} vertices, but got {} and {} in all",
                shape[1], shape[0], features.size(), out.size());
  }
  state_->features.copy_(borrowed(features.data(), shape));
  borrowed(out.data(), {shape[0], 3}).copy_(state_->step());
}

struct Predictor::State {
  State(const Model& model, const Mesh& rest, const Triangles& collider_triangles, InferenceOptions options)
      : device(options.device),
        block(model.config().block),
        stages(frozen_stages(model, Head::positions, options)),
        mesh(model.config(), rest, device),
        collider(collider_triangles, vertices_named(collider_triangles), device),
        rest_queries(stages.rest_queries(mesh)) {
    const Tensor blank_collider = mesh.rest.new_zeros({vertices_named(collider_triangles), 3});
    for (int i = 0; i < model.config().context(); ++i) {
      inputs.push_back({mesh.rest.clone(), mesh.rest.clone(), {}});
      colliders.emplace_back(stages.encoder, collider, blank_collider, device);
    }
  }

  Device device;
  size_t block;
  Stages stages;
  MeshContext mesh;
  ColliderContext collider;
  Tensor rest_queries;
  std::vector<Stages::Input> inputs;  // these two have an entry for each frame of the context
  std::vector<ColliderSlot> colliders;
  std::map<size_t, Step> steps;  // by the number of frames
};

Predictor::Predictor(const Model& model, const Mesh& rest, const Triangles& collider_triangles,
                     InferenceOptions options) {
  const InferenceScope scope;
  state_ = std::make_unique<State>(model, rest, collider_triangles, options);
}

Predictor::Predictor(Predictor&&) noexcept = default;
Predictor& Predictor::operator=(Predictor&&) noexcept = default;
Predictor::~Predictor() = default;

std::vector<Frame> Predictor::predict(std::span<const PredictorFrame> frames) {
  const InferenceScope scope;
  State& s = *state_;
  if (frames.empty() || frames.size() > s.inputs.size() || frames.size() % s.block != 0) {
    throw Error("this model takes {} frames at a time, up to {} in all, not {}", s.block, s.inputs.size(),
                frames.size());
  }
  for (size_t i = 0; i < frames.size(); ++i) {
    upload(frames[i].cloth, s.inputs[i].cloth, "the cloth");
    upload(frames[i].cloth_displacement, s.inputs[i].cloth_displacement, "the cloth's displacement");
    s.inputs[i].collider_keys_values = s.colliders[i].keys_values(frames[i]);
  }
  // Recorded only now that the collider's keys and values have their place in memory.
  Step& step = s.steps[frames.size()];
  if (!step) {
    step = recorded(
        [&s, count = std::ssize(frames)] {
          return s.stages.predict({s.inputs.begin(), s.inputs.begin() + count}, s.rest_queries, s.mesh);
        },
        s.device);
  }

  std::vector<Frame> predicted;
  for (const Tensor& positions : step().slice(0, -static_cast<int64_t>(s.block)).unbind()) {
    borrowed(predicted.emplace_back(positions.size(0)).data(), positions.sizes()).copy_(positions);
  }
  return predicted;
}

}  // namespace muslin
