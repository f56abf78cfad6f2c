#include "muslin/network/temporal.hpp"

#include <ATen/ops/cat.h>

#include "muslin/mesh/error.hpp"
#include "muslin/network/layout.hpp"

namespace muslin {
namespace {

Tensor joined(const std::vector<Tensor>& parts) { return parts.size() == 1 ? parts[0] : at::cat(parts); }

}  // namespace

TemporalTransformer::TemporalTransformer(const NetworkConfig& config, const Weights& weights)
    : heads_(config.heads), block_(config.block) {
  constexpr double epsilon = 1e-6;  // the authors' value here; their other norms use 1e-5
  if (config.head == Head::positions && !config.is_graph_only()) slots_ = weights.table("frame_pos_emb.weight");
  for (int i = 0; i < config.layers; ++i) {
    const std::string at = kTemporalPrefix + std::to_string(i) + ".";
    const Affine values_gates = weights.affine(at + "ffn.w3").beside(weights.affine(at + "ffn.w1"));
    layers_.push_back({weights.norm(at + "query_norm", epsilon),
                       weights.linear(at + "multihead_attn.in_proj"),
                       weights.linear(at + "multihead_attn.out_proj"),
                       {weights.norm(at + "ffn_norm", epsilon), weights.linear(values_gates, Activation::gated_silu),
                        weights.linear(at + "ffn.w2")}});
  }
}

std::vector<Tensor> TemporalTransformer::operator()(const std::vector<Tensor>& frames, const MeshContext& mesh) const {
  if (layers_.empty() && !slots_.defined()) return frames;
  const int64_t count = std::ssize(frames), most = slots_.defined() ? slots_.size(0) : 1;
  if (count < 1 || count > most) throw Error("the network takes from 1 to {} frames at once, not {}", most, count);
  Tensor z = joined(frames);  // [frames * latents, width]
  if (slots_.defined()) z = (z.unflatten(0, {count, -1}) + slots_.narrow(0, 0, count).unsqueeze(1)).flatten(0, 1);
  for (const Layer& layer : layers_) {
    z = layer.feed_forward(layer.to_out(attend_causally(layer.to_queries_keys_values(layer.norm(z)), mesh), z));
  }
  return z.chunk(count);
}

// Each block attends to a prefix of the keys, which needs no mask and skips the scores that one would hide.
Tensor TemporalTransformer::attend_causally(const Tensor& queries_keys_values, const MeshContext& mesh) const {
  const int64_t width = queries_keys_values.size(1) / 3, block_rows = block_ * mesh.latents;
  const std::vector<Tensor> parts = queries_keys_values.split_with_sizes({width, 2 * width}, 1);
  // The gradient of a slice is a copy, even of a slice that leaves nothing out.
  if (parts[0].size(0) <= block_rows) return attend(parts[0], parts[1], heads_, mesh.latent_bias);
  std::vector<Tensor> blocks;
  for (int64_t first = 0; first < parts[0].size(0); first += block_rows) {
    const int64_t end = first + block_rows;
    blocks.push_back(attend(parts[0].slice(0, first, end), parts[1].slice(0, 0, end), heads_, mesh.latent_bias));
  }
  return at::cat(blocks);
}

}  // namespace muslin
