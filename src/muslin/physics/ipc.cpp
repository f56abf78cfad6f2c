#include "muslin/physics/ipc.hpp"

#include <numeric>
#include <utility>

#include "muslin/mesh/parallel.hpp"

namespace muslin {
namespace {

constexpr size_t kPairsPerRun = 512;
constexpr double kCrushedShare = 0.1;        // of its reach: a pair this near, and closing, gets a stiffer barrier
constexpr double kMostStiffening = 1e4;
constexpr double kKeptShare = 0.2;     // of a pair's gap, in one move
constexpr double kRoughTolerance = 4;  // times the final one
constexpr double kDetourBelow = 0.3;   // of a move: when no more is clear, the guard's way round is tried too
constexpr double kPinchStiffness = 0.2 * kYieldStiffness;  // of the barrier in a pinch; leaves gaps of about 1 mm
constexpr int kPinchedLayers = 4;                          // how deep that reaches at first
constexpr int kGuessRounds = 3;
constexpr int kGuessIterations = 50;  // in each round
constexpr int kMaxHalvings = 20;

std::vector<Barrier> acting(const std::vector<Barrier>& barriers, std::span<const Vec3> x) {
  return parallel_collect<Barrier>(barriers.size(), kPairsPerRun, [&](size_t i, std::vector<Barrier>& list) {
    if (closest_points(barriers[i], x).distance() < barriers[i].reach) list.push_back(barriers[i]);
  });
}

// How much of the move can be made before some pair has lost most of its gap.
double clear_fraction(const std::vector<Barrier>& barriers, std::span<const Vec3> x, std::span<const Vec3> end) {
  const auto times = parallel_collect<double>(barriers.size(), kPairsPerRun, [&](size_t i, std::vector<double>& list) {
    const Barrier& barrier = barriers[i];
    const double kept = kKeptShare * (std::min(closest_points(barrier, x).distance(), barrier.reach) - barrier.skin);
    if (const auto impact = first_impact(barrier, x, end, {barrier.skin + kept, barrier.skin + 1.5 * kept})) {
      list.push_back(impact->time);
    }
  });
  return times.empty() ? 1 : *std::min_element(times.begin(), times.end());
}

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
      system_(cloth),
      least_stiffness_(kBarrierPerInertia * cloth.mean_mass / (world.dt * world.dt)) {}

// From the last frame, Newton would meet new contacts one move at a time, and friction would start out stuck. Cloth
// that moves smoothly is best left to coast; otherwise relaxing comes nearer.
Points IpcSolver::first_guess(const State& state, const Potential& potential, StepReport& report) {
  Points relaxed = potential.coasted;
  relaxer_.begin(state, relaxed);
  for (int round = 0; round < kGuessRounds; ++round) {
    if (round > 0) relaxer_.look_toward(relaxed);
    relaxer_.relax(relaxed, kGuessIterations);
  }
  report.guard = guard_(state.x, relaxed, state.yields);
  const double relaxed_energy = potential.value_of_cloth(relaxed);

  Points coasted = coast(cloth_, state, potential.coasted, world_.dt, Vec3::Zero());
  if (potential.value_of_cloth(coasted) > relaxed_energy) return relaxed;
  const GuardReport guarded = guard_(state.x, coasted, state.yields);
  if (potential.value_of_cloth(coasted) > relaxed_energy) return relaxed;
  report.guard = guarded;
  return coasted;
}

std::vector<Barrier> IpcSolver::barriers_for(const std::vector<Pair>& pairs) const {
  return parallel_collect<Barrier>(pairs.size(), kPairsPerRun, [&](size_t i, std::vector<Barrier>& barriers) {
    double stiffness = 0;
    for (const int v : pairs[i].vertices) stiffness = std::max(stiffness, surfaces_.is_cloth(v) ? stiffness_[v] : 0);
    const double reach = std::max(contact_reach(pairs[i], surfaces_, world_.contact_reach), 4 * skin_);
    barriers.emplace_back(pairs[i], surfaces_.rest, stiffness, reach, skin_);
  });
}

std::vector<Friction> IpcSolver::frictions_at(std::span<const Vec3> earlier, std::span<const Vec3> x, const std::vector<Barrier>& barriers,
                                              std::span<const Vec3> start) const {
  return parallel_collect<Friction>(barriers.size(), kPairsPerRun, [&](size_t i, std::vector<Friction>& list) {
    const Closest closest = closest_points(barriers[i], x);
    const double limit = cloth_.friction_at(barriers[i].vertices) * barriers[i].balanced_force(earlier, x, closest);
    if (limit > 0) list.emplace_back(barriers[i], closest, start, limit, settings_.sticking_speed * world_.dt);
  });
}

bool IpcSolver::stiffen_crushed(const std::vector<Barrier>& barriers, std::span<const Vec3> earlier,
                                std::span<const Vec3> x) {
  bool stiffened = false;
  for (const Barrier& barrier : barriers) {
    const double distance = closest_points(barrier, x).distance();
    if (distance - skin_ > kCrushedShare * barrier.reach || distance >= closest_points(barrier, earlier).distance())
      continue;
    const double stiffer = std::min(2 * barrier.stiffness, kMostStiffening * least_stiffness_);
    for (const int v : barrier.vertices) {
      if (surfaces_.is_cloth(v)) stiffness_[v] = std::max(stiffness_[v], stiffer);
    }
    stiffened = true;
  }
  return stiffened;
}

// Collider vertices that could not reach their targets join the unknowns, and the barrier around them is made stiff
// enough to hold their springs.
void IpcSolver::yield_to_pinches(Potential& potential, const std::vector<Pair>& pairs, std::span<const Vec3> x,
                                 std::span<const Vec3> goal) {
  std::vector<uint8_t> pinched(x.size(), 0);
  for (int v = cloth_.size(); v < std::ssize(x); ++v) {
    if (x[v] == goal[v]) continue;
    potential.tethers.push_back({v, goal[v]});
    pinched[v] = 1;
  }
  for (int layer = 0; layer < kPinchedLayers && !potential.tethers.empty(); ++layer) {
    const std::vector<uint8_t> reached = pinched;
    for (const Pair& pair : pairs) {
      if (std::ranges::none_of(pair.vertices, [&](int v) { return reached[v] != 0; })) continue;
      for (const int v : pair.vertices) {
        if (!surfaces_.is_cloth(v)) continue;
        pinched[v] = 1;
        stiffness_[v] = std::max(least_stiffness_, kPinchStiffness);
      }
    }
  }
}

// One tight pair can cut every move short, step after step. The guard moves that pair aside and lets the rest go on.
bool IpcSolver::take_detour(Potential& potential, Points detour, Points& x, double& cloth_energy) {
  const Points wanted = detour;
  guard_(before_move_, detour);
  for (const int pin : cloth_.pins) {
    if (detour[pin] != wanted[pin]) return false;
  }
  const double straight_energy = cloth_energy + potential.value_of_contacts(x);
  const double detour_energy = potential.value_of_cloth(detour);
  auto straight_barriers = std::exchange(potential.barriers, barriers_for(broad_phase_.pairs(detour, detour, margin_)));
  if (!(detour_energy + potential.value_of_contacts(detour) < straight_energy)) {
    potential.barriers = std::move(straight_barriers);
    return false;
  }
  x = std::move(detour);
  cloth_energy = detour_energy;
  return true;
}

// Returns whether it converged.
bool IpcSolver::minimise(Potential& potential, Points& x, double tolerance, StepReport& report) {
  double cloth_energy = potential.value_of_cloth(x);
  for (int iteration = 0; iteration < settings_.max_iterations; ++iteration) {
    ++report.newton_iterations;
    const double energy = cloth_energy + potential.value_of_contacts(x);
    report.stage_ms["contacts"] += watch_.lap();

    const Points direction = system_.direction(potential, x);
    const double longest = std::sqrt(std::transform_reduce(
        direction.begin(), direction.end(), 0.0, [](double a, double b) { return std::max(a, b); },
        [](const Vec3& move) { return move.squaredNorm(); }));
    report.stage_ms["newton system"] += watch_.lap();

    const Points& earlier = before_move_ = x;
    const auto move_by = [&](double fraction) {
      for (size_t v = 0; v < x.size(); ++v) x[v] = earlier[v] + fraction * direction[v];
    };
    // A very long move never survives the line search, and would flood the broad phase.
    double fraction = std::min(1.0, std::max(surfaces_.mean_edge, 10 * margin_) / longest);
    move_by(fraction);
    potential.barriers = barriers_for(broad_phase_.pairs(earlier, x, margin_));
    const double clear = clear_fraction(potential.barriers, earlier, x);
    Points detour = clear < kDetourBelow ? x : Points();
    fraction *= clear;
    const double ccdf = fraction; //DBG
    report.stage_ms["ccd"] += watch_.lap();

    for (int halvings = 0;; ++halvings, fraction /= 2) {
      if (halvings == kMaxHalvings) fraction = 0;
      move_by(fraction);
      cloth_energy = potential.value_of_cloth(x);
      if (fraction == 0 || cloth_energy + potential.value_of_contacts(x) <= energy) break;
    }
    const bool detoured = !detour.empty() && take_detour(potential, std::move(detour), x, cloth_energy);
    report.stage_ms["line search"] += watch_.lap();

    potential.barriers = acting(potential.barriers, x);
    if (getenv("DBG")) { int w=0; for (size_t v=0;v<x.size();++v) if (direction[v].norm()>direction[w].norm()) w=v; double md=1; for (auto&b:potential.barriers) md=std::min(md,closest_points(b,x).distance()); printf("it %d long %.5f at %d frac %.4f ccd %.4f det %d bars %zu fr %zu teth %zu mind %.2e E %.7g\n", iteration, longest, w, fraction, ccdf, detoured, potential.barriers.size(), potential.frictions.size(), potential.tethers.size(), md, energy);} //DBG
    if (longest < tolerance || (fraction == 0 && !detoured)) return longest < tolerance;
    if (stiffen_crushed(potential.barriers, earlier, x)) {
      potential.barriers = barriers_for({potential.barriers.begin(), potential.barriers.end()});
    }
    set_caution(potential.frictions, earlier, x);
  }
  return false;
}

StepReport IpcSolver::step(State& state, const Targets& targets) {
  StepReport report;
  watch_.lap();
  const Points goal = commanded(cloth_, state, targets);
  Potential potential{cloth_, world_.dt, coast(cloth_, state, eased(state, goal), world_.dt, world_.gravity)};
  Points x = first_guess(state, potential, report);
  if (getenv("DBG")) printf("STEP passes %d legs %d held %d yield %.4f\n", report.guard.passes, report.guard.legs, report.guard.held_vertices, report.guard.collider_yield_m); //DBG
  report.stage_ms["first guess"] += watch_.lap();

  skin_ = float32_gap(2 * largest_coordinate(x));
  margin_ = std::max(world_.contact_reach, 4 * skin_);
  const std::vector<Pair> pairs_before = broad_phase_.pairs(state.x, state.x, margin_);
  const std::vector<Pair> pairs = broad_phase_.pairs(x, x, margin_);
  for (const Pair& pair : pairs_before) skin_ = std::min(skin_, 0.9 * closest_points(pair, state.x).distance());
  for (const Pair& pair : pairs) skin_ = std::min(skin_, 0.9 * closest_points(pair, x).distance());
  stiffness_.assign(cloth_.size(), least_stiffness_);
  yield_to_pinches(potential, pairs, x, goal);
  potential.barriers = acting(barriers_for(pairs), x);

  // Friction is lagged twice: from the last frame, and then from a rough solution, which knows of this step's impacts.
  potential.frictions = frictions_at(state.x, state.x, barriers_for(pairs_before), state.x);
  minimise(potential, x, kRoughTolerance * settings_.tolerance, report);
  potential.frictions = frictions_at(before_move_, x, potential.barriers, state.x);
  report.converged = minimise(potential, x, settings_.tolerance, report);

  report.contacts = static_cast<int>(potential.barriers.size());
  advance(cloth_, state, std::move(x), goal, world_.dt);
  return report;
}

}  // namespace muslin
