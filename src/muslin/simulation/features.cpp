#include "muslin/simulation/features.hpp"

#include <algorithm>
#include <cmath>

#include "muslin/mesh/error.hpp"
#include "muslin/mesh/parallel.hpp"

namespace muslin {
namespace {

constexpr const char* kVersionNote = "features";
constexpr double kTypicalEdge = 0.025;  // m
constexpr float kTypicalIterations = 24;

// Unchanged when short and like its square root when long, since an impact is a hundred times stronger than a drape.
Point4 tamed(const Point4& vector) { return vector / std::sqrt(1 + 0.5F * vector.norm()); }
float tamed(float value) { return value / std::sqrt(1 + std::abs(value)); }
float magnitude(const Point4& vector) { return std::sqrt(tamed(vector.norm())); }

float cosine(const Point4& a, const Point4& b) {
  return a.dot(b) / std::sqrt((a.squaredNorm() + 0.01F) * (b.squaredNorm() + 0.01F));
}

}  // namespace

void Features::check(const Model& model) {
  const auto version = model.notes.find(kVersionNote);
  if (version == model.notes.end() || version->second != kVersion || model.config().feature_count != kCount ||
      model.config().vector_count != kVectors) {
    throw Error("the model was not trained on version {} of the vertex features, which this Muslin computes", kVersion);
  }
}

Model Features::new_model(NetworkConfig config, uint64_t seed) {
  config.feature_count = kCount;
  config.vector_count = kVectors;
  Model model = Model::random(config, seed);
  model.notes[kVersionNote] = kVersion;
  return model;
}

Features::Features(const Cloth& cloth, const World& world)
    : cloth_(cloth),
      world_(world),
      unit_(unit_for(world.dt)),
      start_(cloth.size()),
      relaxed_(cloth.size()),
      folds_(cloth.folds.size()),
      values_(static_cast<size_t>(cloth.size()) * kCount) {
  std::vector<size_t> face_counts(cloth.size(), 0);
  for (const Triangle& triangle : cloth.rest.triangles) {
    for (const int corner : triangle) ++face_counts[corner];
  }
  for (int v = 0; v < cloth.size(); ++v) {
    const auto neighbours = cloth.adjacency.of(v);
    double mean_length = neighbours.empty() ? kTypicalEdge : 0;
    for (const int other : neighbours) {
      rest_lengths_.push_back(static_cast<float>((cloth.rest.vertices[other] - cloth.rest.vertices[v]).norm()));
      mean_length += rest_lengths_.back() / static_cast<double>(neighbours.size());
    }
    rim_.push_back(face_counts[v] < neighbours.size() ? 1 : 0);
    // Held to the range that training covers.
    coarseness_.push_back(static_cast<float>(std::clamp(2 * std::log(mean_length / kTypicalEdge), -1.5, 2.0)));
  }
}

Features::Shape Features::shape_at(int v) const {
  Shape shape;
  const auto neighbours = cloth_.adjacency.of(v);
  const float* rest_length = &rest_lengths_[cloth_.adjacency.offsets[v]];
  const float share = 1 / static_cast<float>(neighbours.size());
  for (size_t i = 0; i < neighbours.size(); ++i) {
    const Point4 edge = relaxed_[neighbours[i]] - relaxed_[v];
    const float length = edge.norm() + 1e-12F;
    const float per_length = 1 / rest_length[i];
    const float strain = length * per_length - 1;
    shape.spring += edge * (1 - rest_length[i] / length);
    shape.curvature += edge * (share * per_length);
    shape.mean_strain += share * strain;
    shape.most_strain = std::max(shape.most_strain, strain);
    shape.least_strain = std::min(shape.least_strain, strain);
    shape.start_strain += share * ((start_[neighbours[i]] - start_[v]).norm() * per_length - 1);
  }
  return shape;
}

void Features::add_bending(std::span<const Vec3> x) {
  parallel_for(folds_.size(), 1024, [&](size_t h) { folds_[h] = cloth_.folds[h].derivatives(x); });
  bending_force_.assign(cloth_.size(), Vec3::Zero());
  for (size_t h = 0; h < folds_.size(); ++h) {
    for (int i = 0; i < 4; ++i) bending_force_[cloth_.folds[h].vertices[i]] -= folds_[h].gradient(i);
  }
}

const std::vector<float>& Features::compute(const State& state, std::span<const Vec3> relaxed, const Relaxer& relaxer,
                                            const Flight& flight, int iterations) {
  Vec3 centre = Vec3::Zero();
  double mass = 0;
  for (int v = 0; v < cloth_.size(); ++v) {
    centre += cloth_.masses[v] * relaxed[v];
    mass += cloth_.masses[v];
  }
  centre /= mass;
  for (int v = 0; v < cloth_.size(); ++v) {
    start_[v] = to_point4(state.x[v] - centre);
    relaxed_[v] = to_point4(relaxed[v] - centre);
  }
  add_bending(relaxed);
  const Points normals = vertex_normals(relaxed.first(cloth_.size()), cloth_.rest.triangles);
  const std::vector<RelaxTrace> traces = std::vector<RelaxTrace>(cloth_.size());
  const auto per_unit = static_cast<float>(1 / unit_);
  const double dt_squared = world_.dt * world_.dt;
  const Point4 gravity = to_point4(world_.gravity * dt_squared) * per_unit;
  const bool first_step = last_correction_.empty();
  const float effort = std::clamp(2 * std::log((static_cast<float>(iterations) + 1) / kTypicalIterations), -2.0F, 2.0F);

  parallel_for(cloth_.size(), 256, [&](size_t v) {
    if (cloth_.masses[v] == 0) return;
    const Shape shape = shape_at(static_cast<int>(v));
    const RelaxTrace& trace = traces[v];
    const Point4 normal = to_point4(normals[v]);
    const auto across = [&](const Point4& vector) -> Point4 { return normal * normal.dot(vector); };
    const Vec3 drift = flight.drift(static_cast<int>(v)) * world_.dt;
    const Point4 velocity = to_point4(state.velocity[v] * world_.dt - drift) * per_unit;
    const Point4 moved = to_point4(relaxed[v] - state.x[v] - drift) * per_unit;
    const Point4 acceleration = moved - velocity;
    const Point4 relaxing = acceleration - gravity;
    const Point4 bending = to_point4(bending_force_[v] * (dt_squared / cloth_.masses[v])) * per_unit;
    const Point4 pushed = trace.pushed * (0.25F * per_unit);
    const Point4 dragged = trace.dragged * (0.25F * per_unit);
    const Point4 last_correction = first_step ? Point4(Point4::Zero()) : last_correction_[v];

    const std::array<Point4, kVectors> vectors{tamed(0.25F * velocity),
                                               tamed(0.5F * across(velocity)),
                                               tamed(acceleration),
                                               tamed(across(acceleration)),
                                               tamed(relaxing),
                                               tamed(2 * per_unit * trace.late),
                                               tamed(last_correction),
                                               tamed(first_step ? Point4(Point4::Zero()) : last_acceleration_[v]),
                                               tamed(30 * per_unit * shape.spring),
                                               tamed(0.5F * bending),
                                               tamed(pushed),
                                               tamed(dragged),
                                               trace.away,
                                               across(gravity),
                                               5 * across(shape.curvature),
                                               tamed(2 * relaxed_[v])};
    const std::array<float, kCount - 3 * kVectors> scalars{
        tamed(200 * shape.mean_strain),
        tamed(100 * shape.most_strain),
        tamed(100 * shape.least_strain),
        tamed(200 * shape.start_strain),
        tamed(0.02F * per_unit * trace.pressed),
        magnitude(velocity),
        magnitude(relaxing),
        magnitude(pushed),
        dragged.norm() / (0.4F * pushed.norm() + dragged.norm() + 0.01F),
        magnitude(bending),
        cosine(velocity, relaxing),
        cosine(last_correction, acceleration),
        rim_[v],
        coarseness_[v],
        effort,
        first_step ? 1.0F : 0.0F};
    float* row = &values_[v * kCount];
    for (const Point4& vector : vectors) row = std::copy_n(vector.data(), 3, row);
    std::copy(scalars.begin(), scalars.end(), row);
  });
  return values_;
}

void Features::remember(const State& before, std::span<const Vec3> relaxed, std::span<const Vec3> end) {
  last_correction_.resize(cloth_.size());
  last_acceleration_.resize(cloth_.size());
  for (int v = 0; v < cloth_.size(); ++v) {
    last_correction_[v] = to_point4((end[v] - relaxed[v]) / unit_);
    last_acceleration_[v] = to_point4((end[v] - before.x[v] - world_.dt * before.velocity[v]) / unit_);
  }
}

void Features::forget() {
  last_correction_.clear();
  last_acceleration_.clear();
}

}  // namespace muslin
