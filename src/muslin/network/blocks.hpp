#pragma once

#include "muslin/network/context.hpp"
#include "muslin/network/weights.hpp"

// The parts that the spatial encoder and decoder share.
namespace muslin {

// A dense layer on a point's sinusoids and coordinates.
class PointEmbedding {
 public:
  PointEmbedding() = default;

  // `next`, if given, is a map that follows the embedding and is folded into it.
  PointEmbedding(const Weights& weights, const std::string& name, const std::optional<Affine>& next = {});

  Tensor operator()(const Tensor& points) const;  // [points, 3] -> [points, width]

 private:
  Tensor basis_;  // [3, sinusoids]
  Linear project_;
};

// Dense, GELU, dense.
class Mlp {
 public:
  Mlp() = default;
  Mlp(const Weights& weights, const std::string& name, const std::optional<Affine>& next = {});

  Tensor operator()(const Tensor& x, const Tensor& residual = {}) const { return out_(in_(x), residual); }

 private:
  Linear in_, out_;
};

// x + out(gated(in(norm(x))))
struct FeedForward {
  Tensor operator()(const Tensor& x) const { return out(in(norm(x)), x); }

  LayerNorm norm;
  Linear in, out;
};

// Each layer adds gelu(the neighbours' mean message + the vertex's own term, if the network has one).
class GraphLayers {
 public:
  GraphLayers(const Weights& weights, const std::string& name, int count, bool self_term);

  Tensor operator()(Tensor x, const GroupMean& neighbours) const;  // [vertices, width] -> the same

 private:
  struct Layer {
    LayerNorm norm;
    Linear message;
    std::optional<Linear> self;
  };
  std::vector<Layer> layers_;
};

// Tokens, and the attention queries made from them.
struct Queries {
  Tensor tokens, projected;  // [tokens, width]
};

// Tokens read keys and values by attention, then pass through a feed-forward.
class CrossAttention {
 public:
  CrossAttention(const Weights& weights, const std::string& prefix, const std::string& norm_name, int heads);

  Queries queries(const Tensor& tokens) const { return {tokens, to_queries_(norm_(tokens))}; }

  Tensor operator()(const Queries& queries, const Tensor& keys_values, const DistanceBias& bias) const;

 private:
  int heads_;
  LayerNorm norm_;
  Linear to_queries_, to_out_;
  FeedForward feed_forward_;
};

}  // namespace muslin
