#include "muslin/network/blocks.hpp"

#include <ATen/ops/cat.h>

namespace muslin {
namespace {

// The feed-forward's hidden layer is the widest thing in the network, so big meshes pass through it in pieces.
constexpr int64_t floats_per_piece = int64_t{2048} * 768;

Affine folded(const Affine& map, const std::optional<Affine>& next) { return next ? next->after(map) : map; }

}  // namespace

PointEmbedding::PointEmbedding(const Weights& weights, const std::string& name, const std::optional<Affine>& next)
    : basis_(weights.exact_table(name + ".basis")),
      project_(weights.linear(folded(weights.affine(name + ".mlp"), next))) {}

Tensor PointEmbedding::operator()(const Tensor& points) const {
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
  const auto read = [&](const Queries& piece, const DistanceBias& piece_bias) {
    return feed_forward_(to_out_(attend(piece.projected, keys_values, heads_, piece_bias), piece.tokens));
  };
  const Tensor& tokens = queries.tokens;
  const int64_t count = tokens.size(0), piece = floats_per_piece / tokens.size(1);
  // Training keeps every piece anyway, and a GPU needs all the work at once.
  if (count <= piece || at::GradMode::is_enabled() || !tokens.is_cpu()) return read(queries, bias);

  Tensor out = uninitialised(count, tokens.size(1));
  for (int64_t first = 0; first < count; first += piece) {
    const auto rows = [&](const Tensor& x) { return x.defined() ? x.slice(0, first, first + piece) : x; };
    rows(out).copy_(
        read({rows(tokens), rows(queries.projected)}, {rows(bias.query_sites), bias.key_sites, bias.sharpness}));
  }
  return out;
}

}  // namespace muslin
