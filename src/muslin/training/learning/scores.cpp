#include "muslin/training/learning/scores.hpp"

#include <ATen/autocast_mode.h>
#include <ATen/ops/_foreach_add.h>
#include <c10/util/ScopeExit.h>
#include <torch/csrc/autograd/autograd.h>

#include "muslin/simulation/setup.hpp"
#include "muslin/training/learning/losses.hpp"

namespace muslin {
namespace {

// A correction's loss is squared distance below this, in the features' unit, and plain distance above it: buckling
// makes some labels wild, and they must not drown the slight, steady errors that add up over a rollout.
constexpr double kWildError = 0.2;
constexpr double kWholeClothWeight = 0.5;  // of the mean error, which buckling cannot explain

double contact_weight_at(const LossSettings& loss, int step) {
  const double ramp = std::max(1, loss.contact_ramp_to - loss.contact_ramp_from);
  return std::lerp(loss.contact_weight, loss.last_contact_weight,
                   std::clamp((step - loss.contact_ramp_from) / ramp, 0.0, 1.0));
}

// The losses of the positions head's predictions for one window.
class WindowJudge {
 public:
  WindowJudge(const Trajectory& run, const LossSettings& settings, int step)
      : run_(run), settings_(settings), contact_weight_(contact_weight_at(settings, step)) {
    if (step >= settings.ccd_from && settings.ccd_weight > 0) broad_phase_.emplace(surfaces_.emplace(surfaces_of(run)));
  }

  std::map<std::string, Tensor> operator()(const Tensor& x, size_t frame) {
    std::map<std::string, Tensor> terms{{"reconstruction", reconstruction_loss(x, to_tensor(run_.cloth[frame]).to(x))}};
    Tensor& total = terms["loss"] = terms["reconstruction"];
    // Collision detection needs numbers.
    if (!std::isfinite(total.item<double>())) return terms;
    const Points collider = to_points(run_.collider_at(frame));
    if (contact_weight_ > 0) {
      terms["contact"] =
          contact_loss(x, collider, run_.collider_triangles, settings_.contact_margin, settings_.contact_depth);
      total = total + contact_weight_ * terms["contact"];
    }
    if (broad_phase_) {
      // The network's own input may have crossings, by noise or by its errors, and undoing those would be punished.
      const Points start = positions_at(run_, frame - 1);
      terms["ccd"] = ccd_loss(x, collider, start, *surfaces_, *broad_phase_,
                              {settings_.ccd_epsilon, settings_.ccd_self, settings_.ccd_collider});
      total = total + settings_.ccd_weight * terms["ccd"];
    }
    return terms;
  }

 private:
  const Trajectory& run_;
  const LossSettings& settings_;
  double contact_weight_;
  std::optional<Surfaces> surfaces_;
  std::optional<BroadPhase> broad_phase_;
};

// A parameter may go unused, as the collider's do in a scene that has none.
std::vector<Tensor> gradients_of(const Tensor& loss, const std::vector<Tensor>& parameters) {
  std::vector<Tensor> gradients =
      torch::autograd::grad({loss}, parameters, {}, {}, /*create_graph=*/false, /*allow_unused=*/true);
  for (size_t p = 0; p < gradients.size(); ++p) {
    // Autograd may give two parameters one tensor, and gradients are summed in place.
    const bool is_own = gradients[p].defined() && gradients[p].is_contiguous() && gradients[p].use_count() == 1 &&
                        gradients[p].storage().use_count() == 1;
    if (!is_own)
      gradients[p] =
          gradients[p].defined() ? gradients[p].clone(at::MemoryFormat::Contiguous) : at::zeros_like(parameters[p]);
  }
  return gradients;
}

}  // namespace

void Score::operator+=(Score other) {
  for (const auto& [name, loss] : other.losses) losses[name] += loss;
  if (gradients.empty()) gradients.swap(other.gradients);
  if (!other.gradients.empty()) at::_foreach_add_(gradients, other.gradients);
}

Scorer::Scorer(const Network& network, const TrainingConfig& config)
    : network_(network), parameters_(network.parameters()), config_(config) {}

template <class... Inputs>
Tensor Scorer::forward(const Inputs&... inputs) const {
  if (!config_.mixed_precision.value_or(config_.device == Device::cuda)) return network_.forward(inputs...);
  const at::DeviceType device = parameters_[0].device().type();
  at::autocast::set_autocast_dtype(device, at::kBFloat16);
  at::autocast::set_autocast_cache_enabled(false);
  at::autocast::set_autocast_enabled(device, true);
  const auto restore = c10::make_scope_exit([device] { at::autocast::set_autocast_enabled(device, false); });
  return network_.forward(inputs...);
}

Score Scorer::operator()(std::span<const Replay::Draw> draws, const MeshContext& mesh) const {
  const int64_t count = std::ssize(draws), patches = mesh.rest.size(0) / count;
  const auto staging = at::TensorOptions().pinned_memory(mesh.rest.is_cuda());
  const Tensor features = at::empty({count * patches, Features::kCount}, staging);
  Tensor labels = at::empty({count, patches, 3}, staging);
  for (size_t i = 0; i < draws.size(); ++i) {
    const auto part = [&](const Tensor& all) {
      const size_t size = all.numel() / count;
      return std::span(all.data_ptr<float>() + i * size, size);
    };
    draws[i].sample->unpack_turned(draws[i].random, part(features), part(labels));
  }
  labels = labels.to(mesh.rest.device(), at::kFloat, /*non_blocking=*/true);
  const Tensor predicted = forward(features.to(mesh.rest.device(), at::kFloat, /*non_blocking=*/true), mesh);
  const Tensor errors = predicted.view_as(labels) - labels, squared = errors.square().sum(-1);
  const auto distance = [](const Tensor& square) { return (square + kWildError * kWildError).sqrt(); };
  const Tensor loss = (distance(squared).mean(1) + kWholeClothWeight * distance(errors.mean(1).square().sum(-1))).sum();
  std::vector<Tensor> gradients = gradients_of(loss, parameters_);
  const double millimetres = 1e3 * Features::unit_for(kFrameTime) / static_cast<double>(patches);
  return {{{"loss", loss.item<double>()},
           {"error_mm", millimetres * squared.detach().sqrt().sum().item<double>()},
           {"uncorrected_mm", millimetres * labels.norm(2, -1).sum().item<double>()}},
          std::move(gradients)};
}

Score Scorer::operator()(const Window& window, int step) const {
  const Trajectory& run = window.run;
  const size_t block = network_.config().block, context = window.given.size();
  const MeshContext mesh(network_.config(), run.rest, config_.device);
  const ColliderContext collider(run.collider_triangles, std::ssize(run.collider.front()), config_.device);
  const auto tensor = [&](const Frame& frame) { return to_tensor(frame).to(mesh.rest.device()); };

  std::vector<FrameTensors> frames;  // the given ones, and then predictions
  const auto add_frame = [&](const Tensor& cloth) {
    const Frame pose = run.commanded_collider_at(frames.size() + block);
    const Tensor moved = frames.empty() ? tensor(to_frame(run.displacement_at(0))) + (cloth - tensor(run.cloth.front()))
                                        : cloth - frames.back().cloth;
    frames.push_back(
        {cloth, moved, tensor(pose), tensor(difference(pose, run.commanded_collider_at(frames.size() + block - 1)))});
  };
  for (const Frame& given : window.given) add_frame(tensor(given));

  WindowJudge judge(run, config_.loss, step);
  const double share = 1.0 / static_cast<double>(run.cloth.size() - block);
  Score score;
  for (size_t first = 0; frames.size() < run.cloth.size(); first += block) {
    const Tensor predicted =
        forward(std::vector(frames.begin() + static_cast<ptrdiff_t>(first), frames.end()), mesh, collider);
    Tensor loss = predicted.new_zeros({});
    // The first call scores every frame, as the mask lets it; later ones score only what is new.
    for (size_t i = first == 0 ? 0 : context - block; i < context; ++i) {
      const size_t frame = first + i + block;
      const Tensor x = predicted[static_cast<int64_t>(i)];
      std::map<std::string, Tensor> terms = judge(x, frame);
      for (const auto& [name, term] : terms) score.losses[name] += share * term.item<double>();
      loss = loss + share * terms["loss"];
      if (frame == frames.size()) add_frame(x.detach());
    }
    score += {{}, gradients_of(loss, parameters_)};
  }
  return score;
}

}  // namespace muslin
