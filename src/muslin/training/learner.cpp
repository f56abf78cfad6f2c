#include "muslin/training/learner.hpp"

#include <torch/csrc/autograd/autograd.h>

#include "muslin/mesh/error.hpp"
#include "muslin/mesh/parallel.hpp"
#include "muslin/network/network.hpp"
#include "muslin/network/runtime.hpp"
#include "muslin/training/optimiser.hpp"

namespace muslin {
namespace {

// The loss is squared distance below this, in the features' unit, and plain distance above it: buckling makes some
// labels wild, and they must not drown the rest.
constexpr double kWildError = 0.25;
constexpr double kLongestGradient = 1;
constexpr const char* kStepsNote = "steps";

struct Score {
  double distance = 0;
  std::vector<Tensor> gradients;
};

}  // namespace

struct Learner::State {
  Score score(const Sample& sample, Random random) const {
    const auto vertices = static_cast<int64_t>(sample.vertex_count());
    const Tensor features = at::empty({vertices, Features::kCount});
    const Tensor labels = at::empty({vertices, 3});
    sample.unpack_turned(random, {features.data_ptr<float>(), sample.features.size()},
                         {labels.data_ptr<float>(), sample.corrections.size()});
    const MeshContext& mesh = meshes.at(sample.run);
    const Tensor predicted = model.network().forward(features.to(mesh.rest.device()), mesh);
    const Tensor squared = (predicted - labels.to(predicted.device())).square().sum(1);
    const Tensor loss = (squared + kWildError * kWildError).sqrt().mean();
    return {squared.detach().sqrt().mean().item<double>(), torch::autograd::grad({loss}, parameters)};
  }

  // visit(name, tensor) for all that a checkpoint holds.
  template <class Visit>
  void each_tensor(const Visit& visit) const {
    for (size_t p = 0; p < names.size(); ++p) {
      visit(names[p], optimisers[p].parameter.detach());
      visit("mean/" + names[p], optimisers[p].mean);
      visit("square/" + names[p], optimisers[p].square);
    }
  }

  Model model;
  double weight_decay;
  Device device;
  std::vector<std::string> names{};
  std::vector<Tensor> parameters{};
  std::vector<TensorOptimiser> optimisers{};
  std::map<int, MeshContext> meshes{};
  int64_t steps = 0;
};

Learner::Learner(const Model& model, double weight_decay, Device device)
    : state_(std::make_unique<State>(State{model.clone(device), weight_decay, device})) {
  for (const auto& [name, tensor] : state_->model.network().tensors()) {
    if (!tensor.requires_grad()) continue;
    const bool is_hidden_matrix =
        tensor.dim() == 2 && tensor.size(0) > 1 && name.find("to_output") == std::string::npos;
    state_->names.push_back(name);
    state_->parameters.push_back(tensor);
    state_->optimisers.emplace_back(tensor, is_hidden_matrix);
  }
}

Learner::~Learner() = default;

bool Learner::knows(int run) const { return state_->meshes.contains(run); }

void Learner::meet(int run, const Mesh& rest) {
  state_->meshes.try_emplace(run, state_->model.config(), rest, state_->device);
}

Model Learner::model() const { return state_->model.clone(); }

double Learner::step(std::span<const Sample* const> batch, double learning_rate, Random& random) {
  State& state = *state_;
  prepare_thread();
  const int seed = random.integer(0, std::numeric_limits<int>::max());
  std::vector<Score> scores(batch.size());
  parallel_jobs(batch.size(), [&](size_t i) { scores[i] = state.score(*batch[i], Random(seed, i)); });
  const auto count = static_cast<double>(batch.size());
  double distance = 0;
  for (const Score& score : scores) distance += score.distance / count;

  const std::vector<Tensor>& sums = scores[0].gradients;
  const double length = std::sqrt(parallel_sum(sums.size(), 4, [&](size_t p) {
    for (size_t i = 1; i < scores.size(); ++i) sums[p].add_(scores[i].gradients[p]);
    return std::pow(sums[p].norm().item<double>() / count, 2);
  }));
  if (!std::isfinite(length)) return length;

  ++state.steps;
  const double scale = std::min(1.0, kLongestGradient / length) / count;
  parallel_jobs(sums.size(), [&](size_t p) {
    state.optimisers[p].update(sums[p] * scale, state.steps, learning_rate, state.weight_decay);
  });
  return distance;
}

TensorFile Learner::save() const {
  TensorFile file;
  file.metadata[kStepsNote] = std::to_string(state_->steps);
  state_->each_tensor([&](const std::string& name, const Tensor& tensor) {
    const Tensor on_cpu = tensor.cpu();
    const float* values = on_cpu.const_data_ptr<float>();
    file.tensors[name] = {tensor.sizes().vec(), {values, values + tensor.numel()}};
  });
  return file;
}

void Learner::restore(const TensorFile& saved) {
  const auto steps = saved.metadata.find(kStepsNote);
  if (steps == saved.metadata.end()) throw Error("it is not a training checkpoint");
  state_->steps = std::stoll(steps->second);
  state_->each_tensor([&](const std::string& name, const Tensor& tensor) {
    const auto found = saved.tensors.find(name);
    if (found == saved.tensors.end() || found->second.shape != tensor.sizes().vec()) {
      throw Error("tensor '{}' does not fit the network that is being trained", name);
    }
    tensor.copy_(at::tensor(found->second.values).view(tensor.sizes()));
  });
}

}  // namespace muslin
