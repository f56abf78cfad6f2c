#include "muslin/simulation/features.hpp"

#include <algorithm>
#include <cmath>

#include "muslin/mesh/error.hpp"
#include "muslin/mesh/parallel.hpp"

namespace muslin {
namespace {

constexpr const char* kVersionNote = "features";
constexpr size_t kPatchesPerRun = 32, kVerticesPerRun = 4096;
// Of the longest edge at a vertex. The strain of a sliver's end would drown the rest.
constexpr float kShortestEdgeShare = 0.2F;

// Unchanged when short and like its square root when long, since an impact is a hundred times stronger than a drape.
Point4 tamed(const Point4& vector) { return vector / std::sqrt(1 + 0.5F * vector.norm()); }
float tamed(float value) { return value / std::sqrt(1 + std::abs(value)); }
float magnitude(const Point4& vector) { return std::sqrt(tamed(vector.norm())); }

float cosine(const Point4& a, const Point4& b) {
  return a.dot(b) / std::sqrt((a.squaredNorm() + 1e-4F) * (b.squaredNorm() + 1e-4F));
}

// From -1 at `low` to 1 at `high`.
float log_scale(double value, double low, double high) {
  return static_cast<float>(2 * std::log(value / low) / std::log(high / low) - 1);
}

// The same over the range that training covers, and held there beyond it.
float level(double value, double least, double most) { return log_scale(std::clamp(value, least, most), least, most); }

// A contact holds a patch along its normal once it pushes, and sideways too unless it slips.
Eigen::Matrix3f hold_of(const Point4& pushed, const Point4& slipped, float pinned) {
  const Eigen::Vector3f normal = pushed.head<3>().normalized();
  const float firmness = 0.5F * pushed.norm() / (pushed.norm() + 0.3F), stuck = 1 / (1 + 100 * slipped.squaredNorm());
  return firmness * normal * normal.transpose() + (0.5F * firmness * stuck + pinned) * Eigen::Matrix3f::Identity();
}

}  // namespace

Model Features::fitted(const Model& model) {
  const auto note = model.notes.find(kVersionNote);
  const std::string version = note == model.notes.end() ? "" : note->second;
  // Version 2 lacks only the truss.
  Model fit = version == "2" ? model.ignoring_first_vectors(kSolvedVectors) : model;
  if ((version != kVersion && version != "2") || fit.config().feature_count != kCount ||
      fit.config().vector_count != kVectors) {
    throw Error("the model was not trained on version 2 or {} of the features, which this Muslin computes", kVersion);
  }
  fit.notes.insert_or_assign(kVersionNote, std::string(kVersion));
  return fit;
}

Model Features::new_model(NetworkConfig config, uint64_t seed) {
  config.feature_count = kCount;
  config.vector_count = kVectors;
  Model model = Model::random(config, seed);
  model.notes.emplace(kVersionNote, kVersion);
  return model;
}

Features::Features(const Cloth& cloth, const World& world, int patches, double excess)
    : cloth_(cloth),
      world_(world),
      unit_(unit_for(world.dt)),
      excess_(excess),
      patches_(cloth.rest, patches),
      truss_(patches_.graph),
      relaxed_(patches_.members.size()),
      values_(static_cast<size_t>(patches_.size()) * kCount) {
  std::vector<int> member_of(cloth.size());
  for (int member = 0; member < std::ssize(patches_.members); ++member) member_of[patches_.members[member]] = member;
  std::vector<std::vector<std::array<int, 2>>> corners_at(cloth.size());
  for (const Triangle& face : cloth.rest.triangles) {
    for (int i = 0; i < 3; ++i)
      corners_at[face[i]].push_back({member_of[face[(i + 1) % 3]], member_of[face[(i + 2) % 3]]});
  }
  for (const int v : patches_.members) {
    float longest = 0;
    for (const int other : cloth.adjacency.of(v)) {
      spokes_.push_back(
          {member_of[other], static_cast<float>((cloth.rest.vertices[other] - cloth.rest.vertices[v]).norm()), 0});
      longest = std::max(longest, spokes_.back().rest_length);
    }
    for (Spoke& spoke : std::span(spokes_).subspan(spoke_starts_.back()))
      spoke.per_length = 1 / std::max(spoke.rest_length, kShortestEdgeShare * longest);
    corners_.append_range(corners_at[v]);
    spoke_starts_.push_back(static_cast<int>(spokes_.size()));
    corner_starts_.push_back(static_cast<int>(corners_.size()));
  }
  for (int patch = 0; patch < patches_.size(); ++patch) fabrics_.push_back(fabric_of(patch));
}

Features::Fabric Features::fabric_of(int patch) const {
  const std::span<const int> vertices = patches_.vertices_of(patch);
  const double area = patches_.graph.areas[patch];
  const Material& material = cloth_.material_at(vertices[0]);
  Fabric fabric{.coarseness = level(excess_ * std::sqrt(area / static_cast<double>(vertices.size())), 0.008, 0.06),
                .size = level(std::sqrt(area), 0.025, 0.09),
                .stretch = level(material.stretch_stiffness() / material.density, 50, 2e4),
                .shear = level(material.shear_stiffness() / material.density, 30, 6e4),
                .bending = level(material.bending_rigidity() / material.density, 5e-7, 4e-3),
                .friction = level(material.friction, 0.15, 0.9)};
  for (int member = patches_.starts[patch]; member < patches_.starts[patch + 1]; ++member) {
    const int v = patches_.members[member];
    fabric.mass += static_cast<float>(cloth_.masses[v]);
    if (corner_starts_[member + 1] - corner_starts_[member] < std::ssize(cloth_.adjacency.of(v))) fabric.rim = 1;
    if (cloth_.inverse_masses[v] == 0) fabric.pinned = 1;
  }
  return fabric;
}

template <class Value>
Point4 Features::mean(int patch, const Value& value) const {
  Vec3 sum = Vec3::Zero();
  for (const int v : patches_.vertices_of(patch)) sum += cloth_.masses[v] * value(v);
  return to_point4(sum / (unit_ * fabrics_[patch].mass));
}

Features::Shape Features::shape_of(int patch) const {
  Shape shape;
  for (int member = patches_.starts[patch]; member < patches_.starts[patch + 1]; ++member) {
    const float share = static_cast<float>(cloth_.masses[patches_.members[member]]) / fabrics_[patch].mass;
    const Point4 here = relaxed_[member];
    Eigen::Vector3f fan = Eigen::Vector3f::Zero();
    for (int i = corner_starts_[member]; i < corner_starts_[member + 1]; ++i)
      fan += (relaxed_[corners_[i][0]] - here).head<3>().cross((relaxed_[corners_[i][1]] - here).head<3>());
    const Point4 normal = to_point4(fan.cast<double>()).normalized();
    shape.across.noalias() += (share * normal) * normal.transpose();
    float strains = 0;
    for (int i = spoke_starts_[member]; i < spoke_starts_[member + 1]; ++i) {
      const Point4 edge = relaxed_[spokes_[i].far_end] - here;
      const float strain = (edge.norm() - spokes_[i].rest_length) * spokes_[i].per_length;
      shape.pull += strain * edge;
      strains += strain;
    }
    shape.strain += share * strains / static_cast<float>(spoke_starts_[member + 1] - spoke_starts_[member]);
  }
  shape.pull /= static_cast<float>(std::sqrt(patches_.graph.areas[patch]));
  return shape;
}

void Features::compute(const State& state, std::span<const Vec3> relaxed, const Relaxer& relaxer, const Parts& parts,
                       int iterations) {
  parallel_for(relaxed_.size(), kVerticesPerRun, [&](size_t member) {
    const int v = patches_.members[member];
    relaxed_[member] = to_point4(relaxed[v] - parts.centre(v));
  });
  const std::vector<RelaxTrace> traces = relaxer.traces(patches_.of_vertex, patches_.size());
  drift_ = 0;
  for (int patch = 0; patch < patches_.size(); ++patch)
    drift_ += (traces[patch].late + traces[patch].earlier).norm() / (unit_ * fabrics_[patch].mass * patches_.size());
  const double dt = world_.dt, span = span_of(cloth_);
  const Point4 gravity = to_point4(world_.gravity * (dt * dt / unit_));
  const bool first_step = state.memory.size() < memory_size();
  const float effort = log_scale(std::clamp(iterations / span, 7.0, 90.0), 14, 90);
  // The same error moves a cloth span^2 times less in a pass.
  const auto fineness = static_cast<float>(span * span / excess_);

  std::vector<Truss::Joint> joints(patches_.size());
  parallel_for(patches_.size(), kPatchesPerRun, [&](size_t index) {
    const auto patch = static_cast<int>(index);
    const Fabric& fabric = fabrics_[patch];
    const Shape shape = shape_of(patch);
    const RelaxTrace& trace = traces[patch];
    const auto per_unit = static_cast<float>(1 / (unit_ * fabric.mass));
    const Point4 velocity = mean(patch, [&](int v) -> Vec3 { return dt * (state.velocity[v] - parts.velocity(v)); });
    const Point4 place = mean(patch, [&](int v) -> Vec3 { return unit_ * (relaxed[v] - parts.centre(v)); });
    const Point4 forcing =
        mean(patch, [&](int v) -> Vec3 { return relaxed[v] - state.x[v] - dt * state.velocity[v]; }) - gravity;
    const Point4 late = 4 * per_unit * trace.late, earlier = 2 * per_unit * trace.earlier;
    const Point4 pushed = 0.25F * per_unit * trace.pushed, dragged = 0.5F * per_unit * trace.dragged;
    const Point4 last_correction = first_step ? Point4::Zero() : to_point4(2 * state.memory[2 * index]);
    const Point4 surprise = first_step ? Point4::Zero() : Point4(to_point4(state.memory[2 * index + 1]) - forcing);
    const float touching = trace.touching + 0.1F * fabric.mass;
    const Point4 last = 40 * fineness * per_unit * trace.last, pull = 100 * shape.pull;
    const Point4 slipped = trace.slipped / (static_cast<float>(unit_) * touching);

    Eigen::Matrix4f loads;
    loads << 0.2F * last, 0.1F * fineness * (late - 0.6F * earlier), 0.1F * (pushed + 0.5F * dragged), 0.1F * pull;
    joints[index] = {place.head<3>(), hold_of(pushed, slipped, fabric.pinned), loads.topRows<3>().transpose()};

    const std::array<Point4, kVectors - kSolvedVectors> vectors{tamed(0.25F * velocity),
                                                                tamed(0.5F * shape.across * velocity),
                                                                tamed(forcing),
                                                                tamed(shape.across * forcing),
                                                                tamed(last),
                                                                tamed(late),
                                                                tamed(earlier),
                                                                tamed(shape.across * (late + earlier)),
                                                                tamed(last_correction),
                                                                tamed(shape.across * last_correction),
                                                                tamed(surprise),
                                                                tamed(pushed),
                                                                tamed(dragged),
                                                                tamed(slipped),
                                                                trace.away / touching,
                                                                shape.across * gravity,
                                                                tamed(2 * place),
                                                                tamed(pull)};
    const std::array<float, kCount - 3 * kVectors> scalars{tamed(200 * shape.strain),
                                                           4 * (1 - shape.across.squaredNorm()),
                                                           tamed(trace.touching / fabric.mass),
                                                           std::sqrt(tamed(0.25F * per_unit * trace.pressed)),
                                                           magnitude(forcing),
                                                           magnitude(late),
                                                           cosine(late, earlier),
                                                           cosine(last_correction, late),
                                                           fabric.rim,
                                                           fabric.pinned,
                                                           fabric.coarseness,
                                                           fabric.size,
                                                           fabric.stretch,
                                                           fabric.shear,
                                                           fabric.bending,
                                                           fabric.friction,
                                                           effort,
                                                           first_step ? 1.0F : 0.0F};
    float* row = &values_[index * kCount + 3L * kSolvedVectors];
    for (const Point4& vector : vectors) row = std::copy_n(vector.data(), 3, row);
    std::copy(scalars.begin(), scalars.end(), row);
  });

  // What relaxing still does to a patch is a load, under which the truss gives about as far as more relaxing would go.
  float* row = values_.data();
  for (const Truss::Cases& moves : truss_.solve(joints)) {
    for (Eigen::Index i = 0; i < kSolvedVectors; ++i)
      std::copy_n(tamed(Point4(moves(i, 0), moves(i, 1), moves(i, 2), 0)).data(), 3, row + 3 * i);
    row += kCount;
  }
}

std::vector<Point4> Features::moves(std::span<const Vec3> from, std::span<const Vec3> to) const {
  std::vector<Point4> all;
  for (int patch = 0; patch < patches_.size(); ++patch)
    all.push_back(mean(patch, [&](int v) -> Vec3 { return to[v] - from[v]; }));
  return all;
}

void Features::blend_toward(std::span<const Vec3> wanted, std::span<Vec3> moves) const {
  Points unmet(wanted.size());
  parallel_for(unmet.size(), kPatchesPerRun, [&](size_t patch) {
    const Point4 made = mean(static_cast<int>(patch), [&](int v) { return moves[v]; });
    unmet[patch] = wanted[patch] - unit_ * made.head<3>().cast<double>();
  });
  parallel_for(moves.size(), kVerticesPerRun, [&](size_t v) {
    const auto& [patches, weights] = patches_.blends[v];
    for (int i = 0; i < 4 && cloth_.inverse_masses[v] > 0; ++i) moves[v] += weights[i] * unmet[patches[i]];
  });
}

Points Features::memory_of(const State& before, std::span<const Vec3> uncorrected, std::span<const Vec3> end) const {
  const double dt = world_.dt;
  Points memory(memory_size());
  parallel_for(patches_.size(), kPatchesPerRun, [&](size_t index) {
    const auto patch = static_cast<int>(index);
    const Point4 correction = mean(patch, [&](int v) -> Vec3 { return end[v] - uncorrected[v]; });
    const Point4 forcing = mean(
        patch, [&](int v) -> Vec3 { return end[v] - before.x[v] - dt * (before.velocity[v] + dt * world_.gravity); });
    memory[2 * index] = correction.head<3>().cast<double>();
    memory[2 * index + 1] = forcing.head<3>().cast<double>();
  });
  return memory;
}

}  // namespace muslin
