#include "muslin/network/blocks.hpp"

#include <ATen/ops/cat.h>

#include "muslin/network/pieces.hpp"

namespace muslin {
namespace {

Affine folded(const Affine& map, const std::optional<Affine>& next) { return next ? next->after(map) : map; }

}  // namespace

PointEmbedding::PointEmbedding(const Weights& weights, const std::string& name, const std::optional<Affine>& next)
    : basis_(weights.exact_table(name + ".basis")),
      project_(weights.linear(folded(weights.affine(name + ".mlp"), next))) {}

Tensor PointEmbedding::operator()(const Tensor& points) const {
  const FullPrecision for_phases;
  const Tensor phase = points.mm(basis_);  // [points, sinusoids]; up to 400 radians a metre, too fine for float16
  return project_(at::cat({phase.sin(), phase.cos(), points}, 1));
}

Mlp::Mlp(const Weights& weights, const std::string& name, const std::optional<Affine>& next)
    : in_(weights.linear(name + ".0", Activation::gelu)),
      out_(weights.linear(folded(weights.affine(name + ".2"), next))) {}

GraphLayers::GraphLayers(const Weights& weights, const std::string& name, int count, bool self_term) {
  for (int i = 0; i < count; ++i) {
    const std::string layer = name + ".layers." + std::to_string(i);
    layers_.push_back({weights.norm(name + ".norms." + std::to_string(i)), weights.linear(layer + ".linear"),
                       self_term ? std::optional(weights.linear(layer + ".self")) : std::nullopt});
  }
}

Tensor GraphLayers::operator()(Tensor x, const GroupMean& neighbours) const {
  for (const Layer& layer : layers_) {
    Tensor normed = layer.norm(x);
    const Tensor messages = layer.message(normed), own = layer.self ? (*layer.self)(normed) : Tensor();
    normed.reset();  // lowers the peak of memory on big meshes
    x = neighbours.gelu_of_mean(messages, own, x);
  }
  return x;
}

CrossAttention::CrossAttention(const Weights& weights, const std::string& prefix, const std::string& norm_name,
                               int heads)
    : heads_(heads),
      norm_(weights.norm(prefix + norm_name)),
      to_queries_(weights.linear(prefix + "cross_attn.to_q")),
      to_out_(weights.linear(prefix + "cross_attn.to_out.0")),
      feed_forward_{weights.norm(prefix + "ff_norm"), weights.linear(prefix + "ff.net.0", Activation::gated_gelu),
                    weights.linear(prefix + "ff.net.3")} {}

Tensor CrossAttention::operator()(const Queries& queries, const Tensor& keys_values, const DistanceBias& bias) const {
  return in_pieces(queries.tokens, [&](Piece rows) {
    const DistanceBias piece_bias{rows(bias.query_sites), bias.key_sites, bias.sharpness};
    const Tensor mixed = attend(rows(queries.projected), keys_values, heads_, piece_bias);
    return feed_forward_(to_out_(mixed, rows(queries.tokens)));
  });
}

}  // namespace muslin
