#include "muslin/training/learning/learner.hpp"

#include <ATen/ops/_foreach_norm.h>
#include <ATen/ops/cat.h>
#include <ATen/ops/stack.h>
#include <ATen/ops/tensor.h>
#include <c10/util/ScopeExit.h>
#include <omp.h>

#include "muslin/mesh/error.hpp"
#include "muslin/mesh/parallel.hpp"
#include "muslin/network/runtime.hpp"
#include "muslin/training/learning/optimiser.hpp"
#include "muslin/training/learning/scores.hpp"

namespace muslin {
namespace {

constexpr size_t kLargestSmallModel = 4'000'000;  // parameters

// Gives LibTorch's operators this many threads while the result lasts.
auto with_threads(int count) {
  const int before = omp_get_max_threads();
  set_network_threads(count);
  return c10::make_scope_exit([before] { set_network_threads(before); });
}

// Adds halves, as two processes would add theirs.
Score sum_of(size_t begin, size_t end, const std::function<Score(size_t)>& score) {
  if (end - begin == 1) return score(begin);
  Score sum = sum_of(begin, (begin + end) / 2, score);
  sum += sum_of((begin + end) / 2, end, score);
  return sum;
}

// Every process scores the same losses, unless they are not finite.
void share(Score& score, const Peers& peers) {
  if (peers.count == 1) return;
  constexpr std::array kNames{"loss", "reconstruction", "contact", "ccd", "error_mm", "uncorrected_mm"};
  std::vector<float> losses;
  for (const char* name : kNames)
    losses.push_back(score.losses.contains(name) ? static_cast<float>(score.losses[name]) : 0);
  std::vector<Tensor> parts{at::tensor(losses).to(score.gradients[0].device())};
  for (const Tensor& gradient : score.gradients) parts.push_back(gradient.flatten());
  Tensor all = at::cat(parts);
  peers.sum(all);
  int64_t at = 0;
  for (const char* name : kNames) {
    const Tensor sum = all[at++];
    if (score.losses.contains(name)) score.losses[name] = sum.item<double>();
  }
  for (Tensor& gradient : score.gradients) {
    gradient.copy_(all.narrow(0, at, gradient.numel()).view_as(gradient));
    at += gradient.numel();
  }
}

}  // namespace

struct Learner::State {
  // A small model gives each thread a sample or a tensor; a large one has threads enough within each.
  template <class Job>
  void each(size_t count, const Job& job) const {
    if (is_small && count > 1) return parallel_jobs(count, job);
    for (size_t i = 0; i < count; ++i) job(i);
  }

  // score(i) sums a part of the batch.
  Losses learn(int step, size_t batch, size_t count, const std::function<Score(size_t)>& score) {
    prepare_thread();
    std::vector<Score> ready(is_small ? count : 0);
    each(ready.size(), [&](size_t i) { ready[i] = score(i); });
    Score sum = sum_of(0, count, [&](size_t i) { return is_small ? std::move(ready[i]) : score(i); });
    share(sum, peers);

    const auto samples = static_cast<double>(batch * peers.count);
    sum.losses["gradient"] = at::stack(at::_foreach_norm(sum.gradients)).norm().item<double>();
    for (auto& [name, loss] : sum.losses) loss /= samples;
    if (!std::isfinite(sum.losses["gradient"] + sum.losses["loss"])) return sum.losses;

    const double divisor =
        samples * (config.longest_gradient > 0 ? std::max(1.0, sum.losses["gradient"] / config.longest_gradient) : 1);
    // AdamW gathers the threads for each tensor, however small, and beside a busy program that costs a time slice.
    const auto threads = with_threads(is_small && optimisers.size() == 1 ? 1 : omp_get_max_threads());
    each(optimisers.size(), [&](size_t i) {
      optimisers[i].update(sum.gradients, divisor, step + 1, config.learning_rate_at(step), config.weight_decay);
    });
    return sum.losses;
  }

  // visit(name, tensor) for all that a checkpoint holds.
  template <class Visit>
  void each_tensor(const Visit& visit) const {
    for (const Optimiser& optimiser : optimisers) {
      for (size_t i = 0; i < optimiser.places.size(); ++i) {
        const std::string& name = names[optimiser.places[i]];
        visit(name, optimiser.parameters[i].detach());
        visit("mean/" + name, optimiser.means[i]);
        if (!optimiser.muon) visit("square/" + name, optimiser.squares[i]);
      }
    }
  }

  const MeshContext& mesh_of(const Replay::Draw& draw) {
    return meshes.try_emplace(draw.patches, model.config(), *draw.patches).first->second;
  }

  // The samples of one size go through together.
  Losses learn_joined(int step, std::span<const Replay::Draw> batch) {
    const auto threads = with_threads(1);  // the other cores are labelling
    std::map<size_t, std::vector<Replay::Draw>> by_size;
    for (const Replay::Draw& draw : batch) by_size[draw.sample->patch_count()].push_back(draw);
    return learn(step, batch.size(), by_size.size(), [&](size_t i) {
      const std::vector<Replay::Draw>& draws = std::next(by_size.begin(), static_cast<ptrdiff_t>(i))->second;
      std::vector<const MeshContext*> parts;
      for (const Replay::Draw& draw : draws) parts.push_back(&mesh_of(draw));
      return scorer(draws, MeshContext(parts, config.device));
    });
  }

  std::unique_ptr<HeapKeeper> heap;  // first, so that it outlasts the tensors
  Model model;
  const TrainingConfig& config;
  Peers peers;
  Scorer scorer{model.network(), config};
  bool is_small = config.device == Device::cpu && model.parameter_count() <= kLargestSmallModel;
  std::vector<std::string> names{};
  std::vector<Optimiser> optimisers{};
  std::map<const SurfaceGraph*, MeshContext> meshes{};  // on the CPU
};

Learner::Learner(const Model& model, const TrainingConfig& config, Peers peers)
    : state_(new State{nullptr, model.clone(config.device), config, std::move(peers)}) {
  if (config.device == Device::cpu && !state_->is_small) state_->heap = std::make_unique<HeapKeeper>();
  std::map<std::vector<int64_t>, Optimiser> by_shape;  // AdamW's is empty
  for (const auto& [name, tensor] : state_->model.network().tensors()) {
    if (!tensor.requires_grad()) continue;
    const bool is_hidden_matrix = tensor.dim() == 2 && tensor.size(0) > 1 && !name.contains("to_output");
    const bool muon = config.muon && is_hidden_matrix;
    Optimiser& optimiser = by_shape[muon ? tensor.sizes().vec() : std::vector<int64_t>()];
    optimiser.muon = muon;
    optimiser.add(state_->names.size(), tensor);
    state_->names.push_back(name);
  }
  for (auto& [shape, optimiser] : by_shape) state_->optimisers.push_back(std::move(optimiser));
}

Learner::~Learner() = default;

Model Learner::model() const { return state_->model.clone(); }

Losses Learner::learn(int step, std::span<const Replay::Draw> batch) {
  State& state = *state_;
  if (state.config.device != Device::cpu) return state.learn_joined(step, batch);
  std::vector<const MeshContext*> meshes;
  for (const Replay::Draw& draw : batch) meshes.push_back(&state.mesh_of(draw));
  return state.learn(step, batch.size(), batch.size(),
                     [&](size_t i) { return state.scorer(batch.subspan(i, 1), *meshes[i]); });
}

Losses Learner::learn(int step, std::span<const Window> batch) {
  return state_->learn(step, batch.size(), batch.size(), [&](size_t i) { return state_->scorer(batch[i], step); });
}

TensorFile Learner::save() const {
  TensorFile file;
  state_->each_tensor([&](const std::string& name, const Tensor& tensor) {
    const Tensor on_cpu = tensor.cpu();
    const float* values = on_cpu.const_data_ptr<float>();
    file.tensors[name] = {tensor.sizes().vec(), {values, values + tensor.numel()}};
  });
  return file;
}

void Learner::restore(const TensorFile& saved) {
  state_->each_tensor([&](const std::string& name, const Tensor& tensor) {
    const auto found = saved.tensors.find(name);
    if (found == saved.tensors.end() || found->second.shape != tensor.sizes().vec()) {
      throw Error("tensor '{}' does not fit the network that is being trained", name);
    }
    tensor.copy_(at::tensor(found->second.values).view(tensor.sizes()));
  });
}

}  // namespace muslin
