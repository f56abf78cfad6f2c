#include "muslin/network/context.hpp"

#include <ATen/ops/stack.h>
#include <ATen/ops/tensor.h>

#include <cmath>

#include "muslin/mesh/topology.hpp"
#include "muslin/network/anchors.hpp"
#include "muslin/network/device.hpp"

namespace muslin {
namespace {

// How far the first and last heads reach, in anchor spacings: from one anchor's own patch to most of the cloth.
constexpr double kNarrowestReach = 0.75, kWidestReach = 6;

// Lengths are in anchor spacings, and weights are shares of the area, so neither size nor resolution matters.
Tensor vertex_sites(const SurfaceGraph& rest, const Anchors& anchors) {
  std::vector<float> sites;
  for (size_t v = 0; v < rest.places.size(); ++v) {
    const Eigen::Vector3f point = ((rest.places[v] - anchors.centre) / anchors.spacing).cast<float>();
    const double weight = std::max(rest.areas[v] / (anchors.spacing * anchors.spacing), 1e-12);
    sites.insert(sites.end(), {point.x(), point.y(), point.z(), static_cast<float>(std::log(weight))});
  }
  return at::tensor(sites).view({-1, 4});
}

Tensor head_sharpness(int heads) {
  std::vector<float> sharpness;
  for (int head = 0; head < heads; ++head) {
    const double along = heads > 1 ? head / (heads - 1.0) : 0.5;
    const double reach = kNarrowestReach * std::pow(kWidestReach / kNarrowestReach, along);
    sharpness.push_back(static_cast<float>(1 / (reach * reach)));
  }
  return at::tensor(sharpness);
}

void set_biases(MeshContext& mesh, const Tensor& vertices, const Tensor& anchors, const Tensor& sharpness) {
  mesh.encoder_bias = {anchors, vertices, sharpness};
  mesh.latent_bias = {anchors, anchors, sharpness};
  mesh.decoder_bias = {vertices, anchors, sharpness};
}

}  // namespace

MeshContext::MeshContext(const NetworkConfig& config, const SurfaceGraph& graph, Device device)
    : latents(config.latents > 0 ? config.latents : std::ssize(graph.places)) {
  const at::Device where = open_device(device);
  rest = to_tensor(to_frame(graph.places)).to(where);
  const Adjacency adjacency(static_cast<int>(rest.size(0)), graph.edges);
  neighbours = GroupMean(adjacency.offsets, adjacency.neighbours, rest.size(0), where);
  if (config.head != Head::correction) return;

  const Anchors anchors(graph, config.latents > 0 ? config.latents : NetworkConfig::compact().latents);
  const Tensor vertices = vertex_sites(graph, anchors).to(where);
  Tensor anchor_sites = vertices;
  if (config.latents > 0) {
    anchor_sites = vertices.index_select(0, at::tensor(anchors.vertices).to(where));
    anchor_sites.select(1, 3).zero_();  // anchors weigh alike
    latents = anchor_sites.size(0);
  }
  set_biases(*this, vertices, anchor_sites, head_sharpness(config.heads).to(where));
}

MeshContext::MeshContext(std::span<const MeshContext* const> parts, Device device)
    : latents(parts[0]->latents * std::ssize(parts)) {
  std::vector<Tensor> rests, vertices, anchors;
  std::vector<GroupMean> graphs;
  for (const MeshContext* part : parts) {
    rests.push_back(part->rest);
    vertices.push_back(part->encoder_bias.key_sites);
    anchors.push_back(part->encoder_bias.query_sites);
    graphs.push_back(part->neighbours);
  }
  const at::Device where = open_device(device);
  rest = at::stack(rests).flatten(0, 1).to(where);
  neighbours = GroupMean::joined(graphs, where);
  set_biases(*this, at::stack(vertices).to(where), at::stack(anchors).to(where),
             parts[0]->encoder_bias.sharpness.to(where));
}

ColliderContext::ColliderContext(const Triangles& faces, int64_t vertex_count, Device device) {
  std::vector<int> offsets{0}, members;
  for (const Triangle& face : faces) {
    members.append_range(face);
    offsets.push_back(static_cast<int>(members.size()));
  }
  TORCH_CHECK(std::ranges::all_of(members, [=](int v) { return v >= 0 && v < vertex_count; }),
              "a collider triangle names a vertex that does not exist");
  const at::Device where = open_device(device);
  triangles = at::tensor(members).view({std::ssize(faces), 3}).to(where);
  corners = GroupMean(offsets, members, vertex_count, where);
}

Tensor to_tensor(const Frame& frame) {
  const at::ArrayRef values(reinterpret_cast<const float*>(frame.data()), 3 * frame.size());
  return at::tensor(values).view({std::ssize(frame), 3});
}

}  // namespace muslin
