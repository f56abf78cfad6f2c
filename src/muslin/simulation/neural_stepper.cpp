#include "muslin/simulation/neural_stepper.hpp"

#include <charconv>

#include "muslin/mesh/error.hpp"

namespace muslin {
namespace {

constexpr int kIterationsPerLateOne = 16;  // the rest come before the network, while momentum makes them worth more
// Relaxing alone would need iterations in step with the span. The network does that work, so time stays linear.
constexpr double kIterationsPerSpan = 0.125;  // a power
constexpr double kCorrectionPerDrift = 5;     // and per span, as a fine cloth drifts more slowly toward its answer
constexpr double kShiftPerDrift = 30;         // likewise, of a whole part; one that hangs needs about 10
constexpr double kOnwardDrift = 1.5;          // of relaxing's late moves; more ripples a fine cloth
constexpr int kBlendSweeps = 3;               // one alone blurs the patches' corrections into their neighbours'
constexpr double kTrustPerExcess = -0.2;      // a power; at full strength, too fine a cloth shivers on the floor
constexpr double kLongestCorrection = 20;     // units; a network far from its training must not fling the cloth

// From four iterations up, one at least follows the network, to take its correction out of the contacts.
int late_iterations_of(int iterations) {
  return std::max(iterations > 3 ? 1 : 0, (iterations + kIterationsPerLateOne / 2) / kIterationsPerLateOne);
}

double noted_number(const Model& model, const char* name, double if_absent, double least, double most) {
  const auto note = model.notes.find(name);
  if (note == model.notes.end()) return if_absent;
  const std::string& text = note->second;
  double number = -1;
  const char* end = std::from_chars(text.data(), text.data() + text.size(), number).ptr;
  if (end != text.data() + text.size() || !(number >= least && number <= most))
    throw Error("the model's note '{}' must be a number from {} to {}", name, least, most);
  return number;
}

// How many times as wide the cloth is, in edges, as the finest that the model knows well; 1 if it is no wider.
double excess_of(const Cloth& cloth, const Model& model) {
  constexpr double kAny = 1e9;
  return std::max(1.0, std::sqrt(cloth.size() / noted_number(model, kFinestNote, kAny, 1, kAny)));
}

}  // namespace

double carry_of(const Model& model) { return noted_number(model, kCarryNote, 0, 0, kMostCarry); }

int default_relax(const Cloth& cloth) {
  return static_cast<int>(std::lround(Options::kDefaultRelax * std::pow(slowness_of(cloth), kIterationsPerSpan)));
}

NeuralStepper::NeuralStepper(const Setup& setup, const Options& options)
    : setup_(setup),
      iterations_(options.relax.value_or(default_relax(setup.cloth))),
      late_iterations_(options.model ? late_iterations_of(iterations_) : 0),
      guarded_(options.guard),
      broad_phase_(setup.surfaces),
      relaxer_(setup.cloth, setup.surfaces, setup.world, broad_phase_),
      guard_(setup.surfaces, broad_phase_, setup.cloth.pins),
      parts_(setup.cloth) {
  if (iterations_ < 0) throw Error("relax is {}; it must not be negative", iterations_);
  if (options.model) {
    const Model model = Features::fitted(*options.model);
    const double excess = excess_of(setup.cloth, model);
    const Patches& patches = features_.emplace(setup.cloth, setup.world, model.config().patches, excess).patches();
    corrector_.emplace(model, patches.graph, options.inference);
    predicted_.resize(3L * patches.size());
    carry_ = carry_of(model);
    trust_ = std::pow(excess, kTrustPerExcess);
  }
}

// m, for each patch's centre of mass.
Points NeuralStepper::prediction() {
  corrector_->correct(features_->values(), predicted_);
  Points by_patch;
  for (size_t i = 0; i < predicted_.size(); i += 3) {
    const Vec3 correction = Eigen::Map<const Eigen::Vector3f>(&predicted_[i]).cast<double>();
    const double scale = trust_ * features_->unit() * std::min(1.0, kLongestCorrection / correction.norm());
    by_patch.push_back(correction.allFinite() ? Vec3(scale * correction) : Vec3::Zero());
  }
  return by_patch;
}

// The state's memory is the features', and then, if the model carries any of it, each vertex's last correction.
Points NeuralStepper::carried_from(const State& state) const {
  const size_t count = setup_.cloth.size();
  if (carry_ == 0 || state.memory.size() != features_->memory_size() + count) return {};
  Points carried(count, Vec3::Zero());
  for (size_t v = 0; v < count; ++v) {
    if (setup_.cloth.inverse_masses[v] > 0) carried[v] = carry_ * state.memory[features_->memory_size() + v];
  }
  return carried;
}

// The step's whole correction. The network knows nothing finer than a patch, so within one each vertex goes on the way
// that it was drifting.
Points NeuralStepper::correction() {
  if (parts_.all_at_ease()) return {uncorrected_.size(), Vec3::Zero()};
  const Points by_patch = prediction(), late_moves = relaxer_.late_moves();
  Points moves = late_moves;
  for (Vec3& move : moves) move *= (1 - carry_) * kOnwardDrift;
  for (int sweep = 0; sweep < kBlendSweeps; ++sweep) features_->blend_toward(by_patch, moves);
  for (size_t v = 0; v < carried_.size(); ++v) moves[v] += carried_[v];

  // Where relaxing has converged it has the solver's answer already, and the network would only add its own error. The
  // carried part counts too, or it would keep up the drift that allows it.
  const double slowness = slowness_of(setup_.cloth);
  double mean_length = 0;
  for (const Vec3& move : moves) mean_length += move.norm() / static_cast<double>(moves.size());
  const double longest = kCorrectionPerDrift * slowness * features_->drift() * features_->unit();
  for (Vec3& move : moves) move *= mean_length > longest ? longest / mean_length : 1;
  parts_.balance(moves, late_moves, kShiftPerDrift * slowness);
  return moves;
}

// Puts the step's whole correction in the place of the carried one, and returns it.
Points NeuralStepper::correct(const State& state, Points& x, StepReport& report, Stopwatch& watch) {
  uncorrected_.assign(x.begin(), x.begin() + setup_.cloth.size());
  for (size_t v = 0; v < carried_.size(); ++v) uncorrected_[v] -= carried_[v];
  parts_.observe(state, uncorrected_, setup_.world);
  features_->compute(state, x, relaxer_, parts_, iterations_ - late_iterations_);
  report.stage_ms["features"] = watch.lap();

  Points whole = correction();
  for (size_t v = 0; v < whole.size(); ++v) x[v] = uncorrected_[v] + whole[v];
  report.stage_ms["network"] = watch.lap();
  return whole;
}

Points NeuralStepper::relaxed() const {
  Points x = uncorrected_;
  for (size_t v = 0; v < carried_.size(); ++v) x[v] += carried_[v];
  return x;
}

StepReport NeuralStepper::step(State& state, const Targets& targets) {
  StepReport report;
  Stopwatch watch;
  const Points goal = commanded(setup_.cloth, state, targets);
  Points x = coast(setup_.cloth, state, holding_back(state, goal), setup_.world.dt, setup_.world.gravity);
  // Relaxing from the last step's correction shows the network what is still missing, which it can judge better.
  carried_ = carried_from(state);
  for (size_t v = 0; v < carried_.size(); ++v) x[v] += carried_[v];
  relaxer_.begin(state, x);
  report.stage_ms["contacts"] = watch.lap();

  relaxer_.relax(x, iterations_ - late_iterations_);
  report.stage_ms["relax"] = watch.lap();
  const Points correction = corrector_ ? correct(state, x, report, watch) : Points();
  relaxer_.relax(x, late_iterations_);
  report.contacts = relaxer_.contact_count();
  report.stage_ms["relax"] += watch.lap();

  press_on(state, goal, x);
  if (guarded_) {
    report.guard = guard_(state.x, x, state.yields);
    report.stage_ms["guard"] = watch.lap();
  }
  if (corrector_) state.memory = features_->memory_of(state, uncorrected_, x);
  if (carry_ > 0) state.memory.append_range(correction);
  advance(setup_.cloth, state, std::move(x), goal, setup_.world.dt);
  return report;
}

}  // namespace muslin
