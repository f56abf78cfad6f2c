#include "muslin/io/import/rig.hpp"

#include <algorithm>

namespace muslin {
namespace {

std::vector<Rig::Node> animated(std::vector<Rig::Node> nodes, const Rig::Clip& clip, double time) {
  using Target = Rig::Track::Target;
  for (const Rig::Track& track : clip.tracks) {
    Rig::Node& node = nodes[track.node];
    const Eigen::VectorXd value = track.at(clip.start + time);
    if (track.target == Target::morphs) {
      node.morphs = value;
      continue;
    }
    node.matrix.reset();
    if (track.target == Target::rotation) {
      node.rotation = value;
    } else {
      (track.target == Target::scale ? node.scale : node.translation) = value;
    }
  }
  return nodes;
}

Points posed(const Rig::Part& part, const Eigen::VectorXd& morphs, std::span<const Eigen::Affine3d> to_world) {
  Points shape = part.mesh.vertices;
  for (int target = 0; target < std::min(std::ssize(part.morphs), morphs.size()); ++target) {
    for (size_t v = 0; v < shape.size() && morphs[target] != 0; ++v)
      shape[v] += morphs[target] * part.morphs[target][v];
  }
  std::vector<Eigen::Affine3d> joints;
  for (const Rig::Joint& joint : part.joints) joints.push_back(to_world[joint.node] * joint.from_mesh);
  Points sums(shape.size(), Vec3::Zero());
  std::vector<double> weights(shape.size(), 0);
  for (const auto& [v, joint, weight] : part.influences) {
    sums[v] += weight * (joints[joint] * shape[v]);
    weights[v] += weight;
  }
  for (size_t v = 0; v < shape.size(); ++v)
    shape[v] = weights[v] > 0 ? Vec3(sums[v] / weights[v]) : to_world[part.node] * shape[v];
  return shape;
}

}  // namespace

Eigen::VectorXd Rig::Track::at(double time) const {
  const auto key = [&](ptrdiff_t index, int side = 0) {
    return values.col(curve == Curve::cubic ? 3 * index + 1 + side : index);
  };
  const ptrdiff_t next = std::ranges::upper_bound(times, time) - times.begin(), last = std::max<ptrdiff_t>(0, next - 1);
  if (next == 0 || next == std::ssize(times) || curve == Curve::step) return key(last);
  const double span = times[next] - times[last], t = (time - times[last]) / span;
  if (curve == Curve::cubic) {
    const double share = t * t * (3 - 2 * t);
    return (1 - share) * key(last) + share * key(next) +
           span * t * (1 - t) * ((1 - t) * key(last, 1) - t * key(next, -1));
  }
  if (target != Target::rotation) return (1 - t) * key(last) + t * key(next);
  return Eigen::Quaterniond(key(last).data()).slerp(t, Eigen::Quaterniond(key(next).data())).coeffs();
}

Points Rig::pose(const Clip* clip, double time) const {
  const std::vector<Node> now = clip != nullptr ? animated(nodes, *clip, time) : nodes;
  std::vector<Eigen::Affine3d> to_world;
  for (const Node& node : now) {
    const Eigen::Affine3d local =
        node.matrix.value_or(Eigen::Translation3d(node.translation) * Eigen::Quaterniond(node.rotation).normalized() *
                             Eigen::Scaling(node.scale));
    to_world.push_back(node.parent < 0 ? local : Eigen::Affine3d(to_world[node.parent] * local));
  }
  Points all;
  for (const Part& part : parts)
    std::ranges::copy(posed(part, now[part.node].morphs, to_world), std::back_inserter(all));
  return all;
}

}  // namespace muslin
