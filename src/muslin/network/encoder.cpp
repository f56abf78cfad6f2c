#include "muslin/network/encoder.hpp"

#include <ATen/ops/cat.h>
#include <ATen/ops/cdist.h>
#include <ATen/ops/linalg_cross.h>

#include "muslin/network/layout.hpp"
#include "muslin/network/pieces.hpp"

namespace muslin {
namespace {

constexpr double kVelocityScale = 60 * 1e-3;  // the authors' input, per metre of displacement

constexpr double kOffsetScale = 20;  // per metre

// Each triangle's unit normal and area: [triangles, 4].
Tensor triangle_geometry(const Tensor& positions, const Tensor& triangles) {
  const auto corner = [&](int64_t i) { return positions.index_select(0, triangles.select(1, i)); };
  const Tensor origin = corner(0), cross = at::linalg_cross(corner(1) - origin, corner(2) - origin);
  const Tensor twice_area = cross.norm(2, -1, true).clamp_min(1e-8);
  return at::cat({cross / twice_area, twice_area / 2}, 1);
}

}  // namespace

SpatialEncoder::SpatialEncoder(const NetworkConfig& config, const Weights& weights)
    : graph_(weights, kEncoderPrefix + "cloth_gnn", config.encoder_graph_layers, config.head == Head::correction) {
  const std::string& at = kEncoderPrefix;
  if (!config.is_graph_only()) read_.emplace(weights, at, "cross_attn_norm", config.heads);
  if (config.latents > 0) learned_ = read_->queries(weights.table(at + "latent_queries"));
  if (config.head == Head::correction) {
    features_ = Mlp(weights, at + "feature_embed");
    if (read_) cloth_to_keys_values_ = weights.linear(at + "cross_attn.to_kv");
    return;
  }

  // The paper joins embeddings side by side and applies a dense layer. That is a sum of one term for each embedding,
  // and each term folds into the embedding's own last layer.
  const Affine fusion = weights.affine(at + "cloth_fusion"), combine = weights.affine(at + "collision_combine.0");
  cloth_position_ = PointEmbedding(weights, at + "cloth_point_embed", fusion.term(0, 2));
  cloth_velocity_ = Mlp(weights, at + "cloth_vel_embed", fusion.term(1, 2));
  collider_position_ = PointEmbedding(weights, at + "collision_point_embed", combine.term(0, 3));
  collider_velocity_ = Mlp(weights, at + "collision_vel_embed", combine.term(1, 3));
  collider_geometry_ = Mlp(weights, at + "collision_geo_proj", combine.term(2, 3));

  if (!read_) {
    collider_offset_ = Mlp(weights, at + "collision_offset_embed");
    collider_to_keys_values_ = weights.linear(at + "collision_combine.2");
    return;
  }
  const Affine to_keys_values = weights.affine(at + "cross_attn.to_kv");
  const Tensor& token_types = weights.stored(at + "token_type_embed.weight");  // [2, width]
  cloth_to_keys_values_ = weights.linear(to_keys_values.after_adding(token_types[0]));
  collider_to_keys_values_ =
      weights.linear(to_keys_values.after_adding(token_types[1]).after(weights.affine(at + "collision_combine.2")));
}

Tensor SpatialEncoder::embed_features(const Tensor& features, const MeshContext& mesh) const {
  return graph_(features_(features), mesh.neighbours);
}

// What the graph baselines call world edges.
Tensor SpatialEncoder::nearest_triangles(const Tensor& positions, const Tensor& collider) const {
  const Tensor nearest = collider.index_select(0, at::cdist(positions, collider.detach().narrow(1, 0, 3)).argmin(1));
  return collider_offset_((positions - nearest.narrow(1, 0, 3)) * kOffsetScale, nearest.slice(1, 3));
}

Tensor SpatialEncoder::embed_cloth(const Tensor& positions, const Tensor& displacements, const Tensor& collider,
                                   const MeshContext& mesh) const {
  Tensor tokens = cloth_velocity_(displacements * kVelocityScale, cloth_position_(positions));
  if (!read_ && collider.defined()) tokens = tokens + nearest_triangles(positions, collider).to(tokens.scalar_type());
  return graph_(std::move(tokens), mesh.neighbours);
}

Tensor SpatialEncoder::collider_keys_values(const Tensor& positions, const Tensor& displacements,
                                            const ColliderContext& collider) const {
  if (collider.triangles.size(0) == 0) return {};
  // A triangle takes the mean of its corners' embeddings, so each vertex is embedded once.
  const Tensor vertices = collider_velocity_(displacements * kVelocityScale, collider_position_(positions));
  const Tensor shapes = collider_geometry_(triangle_geometry(positions, collider.triangles));  // [triangles, width]
  Tensor triangles = collider_to_keys_values_(collider.corners.gelu_of_mean(vertices, shapes, {}));
  if (read_) return triangles;
  return at::cat({positions.index_select(0, collider.triangles.flatten()).view({-1, 3, 3}).mean(1), triangles}, 1);
}

Tensor SpatialEncoder::operator()(const Tensor& vertex_tokens, const Tensor& collider, const MeshContext& mesh) const {
  if (!read_) return vertex_tokens;
  const auto project = [&](Piece rows) { return cloth_to_keys_values_(rows(vertex_tokens)); };
  const Tensor keys_values = in_pieces(vertex_tokens, project, collider);  // [vertices + triangles, 2 width]
  if (!learned_.tokens.defined()) return (*read_)(read_->queries(vertex_tokens), keys_values, mesh.encoder_bias);
  // Anchored latents share one query, and differ by their bias.
  const auto for_each_latent = [&](const Tensor& x) { return x.expand({mesh.latents, -1}).contiguous(); };
  return (*read_)({for_each_latent(learned_.tokens), for_each_latent(learned_.projected)}, keys_values,
                  mesh.encoder_bias);
}

}  // namespace muslin
