#include "muslin/physics/springs.hpp"

#include <hwy/highway.h>

#include <algorithm>
#include <utility>

namespace muslin {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr float kOverRelaxation = 1.35F;  // much more, together with momentum, diverges

// Edges in groups that share no vertex, so that neighbouring batches never wait for each other.
std::vector<std::vector<int>> colour(const Cloth& cloth) {
  std::vector<std::vector<int>> groups;
  std::vector<std::vector<int>> taken(cloth.size());
  for (int e = 0; e < static_cast<int>(cloth.edges.size()); ++e) {
    const auto& [a, b] = cloth.edges[e];
    const auto has = [&](int v, int group) {
      return std::find(taken[v].begin(), taken[v].end(), group) != taken[v].end();
    };
    int group = 0;
    while (has(a, group) || has(b, group)) ++group;
    taken[a].push_back(group);
    taken[b].push_back(group);
    groups.resize(std::max<size_t>(groups.size(), group + 1));
    groups[group].push_back(e);
  }
  return groups;
}

// N/m. For each face, the curvature of its energy as one side lengthens and the other two do not, which gives the
// diagonals of a woven grid the stiffness of shear.
std::vector<double> edge_stiffnesses(const Cloth& cloth) {
  std::vector<double> stiffnesses(cloth.edges.size(), 0);
  for (const Membrane& face : cloth.faces) {
    for (int i = 0; i < 3; ++i) {
      const int j = (i + 1) % 3;
      const auto [a, b] = std::minmax(face.vertices[i], face.vertices[j]);
      const double length = (cloth.rest.vertices[a] - cloth.rest.vertices[b]).norm();
      const Vec2 stretch = length * face.along[i].cwiseProduct(face.along[j]);
      const double skew = length * face.along[i].dot(face.along[j].reverse());
      const auto e = std::lower_bound(cloth.edges.begin(), cloth.edges.end(), Edge{a, b}) - cloth.edges.begin();
      stiffnesses[e] += 2 * (face.stretch * stretch.squaredNorm() + face.shear * skew * skew);
    }
  }
  return stiffnesses;
}

}  // namespace

Springs::Springs(const Cloth& cloth, double dt) : vertex_count_(cloth.size()) {
  const std::vector<double> stiffnesses = edge_stiffnesses(cloth);
  const int spare = cloth.size();
  for (const std::vector<int>& group : colour(cloth)) {
    for (size_t i = 0; i < group.size(); ++i) {
      if (i % 4 == 0)
        batches_.push_back({{spare, spare, spare, spare}, {spare, spare, spare, spare}, {}, {}, {}, {}, {}});
      Batch& batch = batches_.back();
      const auto& [a, b] = cloth.edges[group[i]];
      const double mobility = cloth.inverse_masses[a] + cloth.inverse_masses[b] + 1 / (stiffnesses[group[i]] * dt * dt);
      batch.a[i % 4] = a;
      batch.b[i % 4] = b;
      batch.length[i % 4] = static_cast<float>((cloth.rest.vertices[a] - cloth.rest.vertices[b]).norm());
      batch.share_a[i % 4] = static_cast<float>(cloth.inverse_masses[a] / mobility);
      batch.share_b[i % 4] = static_cast<float>(cloth.inverse_masses[b] / mobility);
    }
  }
}

void Springs::release() {
  for (Batch& batch : batches_) batch.pull = batch.last_pull = {};
}

void Springs::carry_on(float momentum) {
  for (Batch& batch : batches_) {
    Eigen::Map<Eigen::Array4f> pull(batch.pull.data());
    Eigen::Map<Eigen::Array4f> last_pull(batch.last_pull.data());
    const Eigen::Array4f now = pull;
    pull += momentum * (now - last_pull);
    last_pull = now;
  }
}

std::vector<float> Springs::pulls() const {
  std::vector<float> sums(vertex_count_ + 1, 0);
  for (const Batch& batch : batches_) {
    for (int i = 0; i < 4; ++i) {
      sums[batch.a[i]] += batch.pull[i];
      sums[batch.b[i]] += batch.pull[i];
    }
  }
  sums.pop_back();
  return sums;
}

float Springs::project(std::span<Point4> x) {
  const hn::Full128<float> d;
  using Four = hn::Vec<decltype(d)>;
  const auto add_neighbours = [d](Four low, Four high) {
    return hn::ConcatEven(d, high, low) + hn::ConcatOdd(d, high, low);
  };
  float* const points = x[0].data();
  Four changed = hn::Zero(d);
  for (Batch& batch : batches_) {
    Four a[4];
    Four b[4];
    Four along[4];
    for (int i = 0; i < 4; ++i) {
      a[i] = hn::Load(d, points + 4L * batch.a[i]);
      b[i] = hn::Load(d, points + 4L * batch.b[i]);
      along[i] = b[i] - a[i];
    }
    const Four length = hn::Sqrt(add_neighbours(add_neighbours(along[0] * along[0], along[1] * along[1]),
                                                add_neighbours(along[2] * along[2], along[3] * along[3])) +
                                 hn::Set(d, 1e-20F));
    const Four share_a = hn::Load(d, batch.share_a.data());
    const Four share_b = hn::Load(d, batch.share_b.data());
    const Four pull = hn::Load(d, batch.pull.data());
    const Four give = (hn::Set(d, 1) - share_a - share_b) * pull;
    const Four more = hn::Set(d, kOverRelaxation) * (length - hn::Load(d, batch.length.data()) - give);
    hn::Store(pull + more, d, batch.pull.data());
    changed = hn::MulAdd(more, more, changed);

    const Four scale = more / length;
    const Four move_a = scale * share_a;
    const Four move_b = scale * share_b;
    const auto move = [&]<int i>() {
      hn::Store(hn::MulAdd(hn::Broadcast<i>(move_a), along[i], a[i]), d, points + 4L * batch.a[i]);
      hn::Store(hn::NegMulAdd(hn::Broadcast<i>(move_b), along[i], b[i]), d, points + 4L * batch.b[i]);
    };
    [&]<int... i>(std::integer_sequence<int, i...>) { (move.template operator()<i>(), ...); }
    (std::make_integer_sequence<int, 4>());
  }
  return hn::GetLane(hn::SumOfLanes(d, changed));
}

}  // namespace muslin
