#include "muslin/physics/ipc.hpp"

#include <algorithm>
#include <utility>

#include "muslin/mesh/parallel.hpp"

namespace muslin {
namespace {

constexpr size_t kPairsPerRun = 512;
constexpr double kCrushedShare = 0.1;  // of its reach: a pair this near, and closing, gets a stiffer barrier
constexpr double kMostStiffening = 1e4;
constexpr double kRoughTolerance = 4;  // times the final one
constexpr double kDetourBelow = 0.3;   // of a move: when no more is clear, the guard's way round is tried too
constexpr double kPinchStiffness = 0.2 * kYieldStiffness;  // of the barrier in a pinch; leaves gaps of about 1 mm
constexpr int kPinchedLayers = 4;                          // how deep that reaches at first
constexpr double kLongestTether = 0.01;  // m; a deeper pinch presses no harder, which would only stall Newton
constexpr int kGuessRounds = 3;
constexpr int kGuessIterations = 50;  // in each round
constexpr int kMaxHalvings = 20;

// A slip that shrank or turned in the last move may be about to stop.
void set_caution(std::vector<Friction>& frictions, std::span<const Vec3> earlier, std::span<const Vec3> x) {
  for (Friction& friction : frictions) {
    const Vec3 now = friction.slip(x);
    const Vec3 before = friction.slip(earlier);
    const double scale = before.norm() * std::max(now.norm(), before.norm());
    friction.caution = scale > 0 ? std::min(1.0, 1 - now.dot(before) / scale) : 0;
  }
}

}  // namespace

IpcSolver::IpcSolver(const Cloth& cloth, const Surfaces& surfaces, const World& world, const IpcSettings& settings)
    : cloth_(cloth),
      surfaces_(surfaces),
      world_(world),
      settings_(settings),
      broad_phase_(surfaces),
      guard_(surfaces, broad_phase_, cloth.pins),
      relaxer_(cloth, surfaces, world, broad_phase_),
      candidates_(surfaces, broad_phase_, world.contact_reach),
      system_(cloth, world.dt),
      least_stiffness_(kBarrierPerInertia * cloth.mean_mass / (world.dt * world.dt)) {}

// From the last frame, Newton would meet new contacts one move at a time, and friction would start out stuck. Cloth
// that moves smoothly is best left to coast; otherwise relaxing comes nearer.
Points IpcSolver::first_guess(const State& state, std::span<const Vec3> goal, const Potential& potential,
                              StepReport& report) {
  Points relaxed = potential.coasted;
  relaxer_.begin(state, relaxed);
  for (int round = 0; round < kGuessRounds; ++round) {
    if (round > 0) relaxer_.look_toward(relaxed);
    relaxer_.relax(relaxed, static_cast<int>(kGuessIterations * slowness_of(cloth_)));
  }
  press_on(state, goal, relaxed);
  report.guard = guard_(state.x, relaxed, state.yields);
  const double relaxed_energy = potential.value_of_cloth(relaxed);

  Points coasted = coast(cloth_, state, potential.coasted, world_.dt, Vec3::Zero());
  if (potential.value_of_cloth(coasted) > relaxed_energy) return relaxed;
  press_on(state, goal, coasted);
  const GuardReport guarded = guard_(state.x, coasted, state.yields);
  if (potential.value_of_cloth(coasted) > relaxed_energy) return relaxed;
  report.guard = guarded;
  return coasted;
}

std::vector<Friction> IpcSolver::frictions_at(std::span<const Vec3> earlier, std::span<const Vec3> x,
                                              const std::vector<Barrier>& barriers, std::span<const Vec3> start) const {
  return parallel_collect<Friction>(barriers.size(), kPairsPerRun, [&](size_t i, std::vector<Friction>& list) {
    const Closest closest = closest_points(barriers[i], x);
    const double limit = cloth_.friction_at(barriers[i].vertices) * barriers[i].balanced_force(earlier, x, closest);
    if (limit > 0) list.emplace_back(barriers[i], closest, start, limit, settings_.sticking_speed * world_.dt);
  });
}

void IpcSolver::stiffen_crushed(Potential& potential, std::span<const Vec3> x) {
  const auto crushed =
      parallel_collect<std::pair<int, double>>(potential.barriers.size(), kPairsPerRun, [&](size_t i, auto& list) {
        const Barrier& barrier = potential.barriers[i];
        const double distance = closest_points(barrier, x).distance();
        if (distance - barrier.skin > kCrushedShare * barrier.reach ||
            distance >= closest_points(barrier, before_move_).distance())
          return;
        for (const int v : barrier.vertices) {
          if (surfaces_.is_cloth(v))
            list.emplace_back(v, std::min(2 * barrier.stiffness, kMostStiffening * least_stiffness_));
        }
      });
  if (crushed.empty()) return;
  candidates_.stiffen(crushed);
  potential.barriers = candidates_.acting(x);
  energy_ = cloth_energy_ + potential.value_of_contacts(x);
}

// Collider vertices that could not reach their targets join the unknowns, and the barrier around them is made stiff
// enough to hold their springs.
void IpcSolver::yield_to_pinches(Potential& potential, std::span<const Vec3> x, std::span<const Vec3> goal) {
  std::vector<uint8_t> pinched(x.size(), 0);
  for (int v = cloth_.size(); v < std::ssize(x); ++v) {
    if (x[v] == goal[v]) continue;
    const Vec3 way = goal[v] - x[v];
    potential.tethers.push_back({v, way.norm() < kLongestTether ? goal[v] : x[v] + kLongestTether * way.normalized()});
    pinched[v] = 1;
  }
  if (potential.tethers.empty()) return;
  std::vector<std::pair<int, double>> stiffer;
  for (int layer = 0; layer < kPinchedLayers; ++layer) {
    const std::vector<uint8_t> reached = pinched;
    for (const Pair& pair : candidates_.all()) {
      if (std::ranges::none_of(pair.vertices, [&](int v) { return reached[v] != 0; })) continue;
      for (const int v : pair.vertices) {
        if (surfaces_.is_cloth(v) && std::exchange(pinched[v], 1) == 0) stiffer.emplace_back(v, kPinchStiffness);
      }
    }
  }
  candidates_.stiffen(stiffer);
}

// Brings the barriers and the energies up to `x`.
void IpcSolver::measure(Potential& potential, std::span<const Vec3> x) {
  potential.barriers = candidates_.acting(x);
  cloth_energy_ = potential.value_of_cloth(x);
  energy_ = cloth_energy_ + potential.value_of_contacts(x);
}

// One tight pair can cut every move short, step after step. The guard moves that pair aside and lets the rest go on.
bool IpcSolver::take_detour(Potential& potential, Points detour, Points& x) {
  const Points wanted = detour;
  guard_(before_move_, detour);
  if (std::ranges::any_of(cloth_.pins, [&](int pin) { return detour[pin] != wanted[pin]; })) return false;
  const double straight_energy = energy_;
  candidates_.look_toward(detour, detour);
  measure(potential, detour);
  if (energy_ < straight_energy) {
    x = std::move(detour);
    return true;
  }
  candidates_.look_toward(x, x);
  measure(potential, x);
  return false;
}

// Moves `x` as far along the direction as is clear and lowers the energy. Returns whether it moved at all.
bool IpcSolver::search_line(Potential& potential, std::span<const Vec3> direction, double longest, Points& x,
                            StepReport& report) {
  before_move_ = x;
  const auto move_by = [&](double fraction) {
    for (size_t v = 0; v < x.size(); ++v) x[v] = before_move_[v] + fraction * direction[v];
  };
  // A very long move never survives the line search, and would flood the broad phase.
  double fraction = std::min(1.0, std::max(surfaces_.mean_edge, 10 * world_.contact_reach) / longest);
  move_by(fraction);
  candidates_.look_toward(before_move_, x);
  const double clear = candidates_.clear_fraction(before_move_, x);
  Points detour = clear < kDetourBelow ? x : Points();
  fraction *= clear;
  report.stage_ms["ccd"] += watch_.lap();

  const double earlier_energy = energy_;
  for (int halvings = 0;; ++halvings, fraction /= 2) {
    if (halvings == kMaxHalvings) fraction = 0;
    move_by(fraction);
    measure(potential, x);
    if (fraction == 0 || energy_ <= earlier_energy) break;
  }
  candidates_.stop_at(x);
  const bool detoured = !detour.empty() && take_detour(potential, std::move(detour), x);
  report.stage_ms["line search"] += watch_.lap();
  return fraction > 0 || detoured;
}

// Returns whether it converged.
bool IpcSolver::minimise(Potential& potential, Points& x, double tolerance, StepReport& report) {
  energy_ = cloth_energy_ + potential.value_of_contacts(x);
  for (int iteration = 0; iteration < settings_.max_iterations; ++iteration) {
    ++report.newton_iterations;
    report.stage_ms["contacts"] += watch_.lap();
    const Points direction = system_.direction(potential, x);
    const double longest = std::ranges::max(direction, {}, &Vec3::squaredNorm).norm();
    report.stage_ms["newton system"] += watch_.lap();

    const bool moved = search_line(potential, direction, longest, x, report);
    if (longest < tolerance || !moved) return longest < tolerance;
    stiffen_crushed(potential, x);
    set_caution(potential.frictions, before_move_, x);
  }
  return false;
}

StepReport IpcSolver::step(State& state, const Targets& targets) {
  StepReport report;
  watch_.lap();
  const Points goal = commanded(cloth_, state, targets);
  Potential potential{cloth_, world_.dt, coast(cloth_, state, holding_back(state, goal), world_.dt, world_.gravity)};
  Points x = first_guess(state, goal, potential, report);
  report.stage_ms["first guess"] += watch_.lap();

  // Friction is lagged twice: from the last frame, and then from a rough solution, which knows of this step's impacts.
  const double skin = float32_gap(
      state.x, x, [&](size_t v) { return v >= state.velocity.size() && x[v] == state.x[v] && x[v] == goal[v]; });
  candidates_.reset(state.x, skin, least_stiffness_);
  potential.frictions = frictions_at(state.x, state.x, candidates_.all(), state.x);
  candidates_.reset(x, skin, least_stiffness_);
  yield_to_pinches(potential, x, goal);
  measure(potential, x);
  minimise(potential, x, kRoughTolerance * settings_.tolerance, report);
  potential.frictions = frictions_at(before_move_, x, potential.barriers, state.x);
  report.converged = minimise(potential, x, settings_.tolerance, report);

  report.contacts = static_cast<int>(potential.barriers.size());
  barriers_ = std::move(potential.barriers);
  frictions_ = std::move(potential.frictions);
  advance(cloth_, state, std::move(x), goal, world_.dt);
  return report;
}

Points IpcSolver::collider_forces(std::span<const Vec3> x) const {
  Points forces(x.size(), Vec3::Zero());
  const auto add = [&](const auto& term) {
    const ContactDerivatives derivatives = term.derivatives(x);
    for (int i = 0; i < 4; ++i) forces[term.vertices[i]] -= derivatives.gradient(i);
  };
  std::ranges::for_each(barriers_, add);
  std::ranges::for_each(frictions_, add);
  return {forces.begin() + cloth_.size(), forces.end()};
}

}  // namespace muslin
