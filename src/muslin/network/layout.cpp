#include "muslin/network/layout.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <numbers>
#include <numeric>
#include <random>

#include "muslin/mesh/error.hpp"

namespace muslin {
namespace {

constexpr int64_t kOctaves = 8;  // of the sinusoids along each axis

class LayoutBuilder {
 public:
  explicit LayoutBuilder(const NetworkConfig& config)
      : config_(config), width_(config.width), corrects_(config.head == Head::correction) {
    add_encoder();
    add_temporal();
    add_decoder();
  }

  std::map<std::string, ParameterSpec> specs;

 private:
  void add_encoder() {
    const std::string& at = kEncoderPrefix;
    if (corrects_) {
      mlp(at + "feature_embed", config_.feature_count);
    } else {
      point_embed(at + "cloth_point_embed");
      mlp(at + "cloth_vel_embed", 3);
      dense(at + "cloth_fusion", 2 * width_, width_);
      point_embed(at + "collision_point_embed");
      mlp(at + "collision_vel_embed", 3);
      mlp(at + "collision_geo_proj", 4);
      mlp(at + "collision_combine", 3 * width_);
      config_.is_graph_only() ? mlp(at + "collision_offset_embed", 3) : table(at + "token_type_embed.weight", 2);
    }
    graph(at + "cloth_gnn", config_.encoder_graph_layers);
    if (config_.is_graph_only()) return;
    if (config_.latents > 0) table(at + "latent_queries", corrects_ ? 1 : config_.latents);
    norm(at + "cross_attn_norm");
    cross_attention(at, config_.encoder_ff_multiple);
  }

  void add_temporal() {
    if (!corrects_ && !config_.is_graph_only())
      table("frame_pos_emb.weight", std::max(2 * config_.block + 1, config_.context()));
    for (int i = 0; i < config_.layers; ++i) {
      const std::string at = fmt::format("{}{}.", kTemporalPrefix, i);
      norm(at + "query_norm");
      dense(at + "multihead_attn.in_proj", width_, 3 * width_);
      dense(at + "multihead_attn.out_proj", width_, width_);
      norm(at + "ffn_norm");
      dense(at + "ffn.w1", width_, config_.latent_hidden);
      dense(at + "ffn.w3", width_, config_.latent_hidden);
      dense(at + "ffn.w2", config_.latent_hidden, width_);
    }
  }

  void add_decoder() {
    const std::string& at = kDecoderPrefix;
    if (config_.latents > 0) {
      if (!corrects_) point_embed(at + "point_embed");
      norm(at + "cross_attn_norm_q");
      norm(at + "cross_attn_norm_kv");
      cross_attention(at, config_.decoder_ff_multiple);
    }
    graph(at + "gnn", config_.decoder_graph_layers);
    dense(at + "to_output", width_, 3 + config_.vector_count);
    if (corrects_ || config_.is_graph_only()) specs[at + "to_output.weight"].fill = Fill::zeros;
  }

  void cross_attention(const std::string& at, int64_t ff_multiple) {
    matrix(at + "cross_attn.to_q", width_, width_);
    matrix(at + "cross_attn.to_kv", width_, 2 * width_);
    dense(at + "cross_attn.to_out.0", width_, width_);
    norm(at + "ff_norm");
    dense(at + "ff.net.0", width_, 2 * ff_multiple * width_);
    dense(at + "ff.net.3", ff_multiple * width_, width_);
  }

  void graph(const std::string& name, int layers) {
    for (int i = 0; i < layers; ++i) {
      norm(fmt::format("{}.norms.{}", name, i));
      dense(fmt::format("{}.layers.{}.linear", name, i), width_, width_);
      if (corrects_) matrix(fmt::format("{}.layers.{}.self", name, i), width_, width_);
    }
  }

  void point_embed(const std::string& name) {
    specs[name + ".basis"] = {{3, 3 * kOctaves}, Fill::octaves};
    dense(name + ".mlp", 6 * kOctaves + 3, width_);
  }

  void mlp(const std::string& name, int64_t inputs) {
    dense(name + ".0", inputs, width_);
    dense(name + ".2", width_, width_);
  }

  void dense(const std::string& name, int64_t inputs, int64_t outputs) {
    matrix(name, inputs, outputs);
    specs[name + ".bias"] = {{outputs}, Fill::zeros};
  }

  void matrix(const std::string& name, int64_t inputs, int64_t outputs) {
    specs[name + ".weight"] = {{outputs, inputs}, Fill::fan_in_uniform};
  }

  void norm(const std::string& name) {
    specs[name + ".weight"] = {{width_}, Fill::ones};
    specs[name + ".bias"] = {{width_}, Fill::zeros};
  }

  void table(const std::string& name, int64_t rows) { specs[name] = {{rows, width_}, Fill::unit_normal}; }

  const NetworkConfig& config_;
  int64_t width_;
  bool corrects_;
};

const StoredTensor& required(const StoredTensors& tensors, const std::string& name) {
  const auto found = tensors.find(name);
  if (found == tensors.end()) throw Error("tensor '{}' is missing", name);
  return found->second;
}

std::vector<float> untrained_values(const ParameterSpec& spec, std::mt19937_64& engine) {
  std::vector<float> values(std::reduce(spec.shape.begin(), spec.shape.end(), int64_t{1}, std::multiplies()),
                            spec.fill == Fill::ones ? 1 : 0);
  const auto draw = [&](auto distribution) { std::ranges::generate(values, [&] { return distribution(engine); }); };
  const float bound = 1 / std::sqrt(static_cast<float>(spec.shape.back()));
  if (spec.fill == Fill::unit_normal) draw(std::normal_distribution<float>());
  if (spec.fill == Fill::fan_in_uniform) draw(std::uniform_real_distribution(-bound, bound));
  if (spec.fill == Fill::octaves) {
    for (int column = 0; column < 3 * kOctaves; ++column) {
      values[column / kOctaves * 3 * kOctaves + column] = std::ldexp(std::numbers::pi_v<float>, column % int{kOctaves});
    }
  }
  return values;
}

}  // namespace

std::map<std::string, ParameterSpec> parameter_layout(const NetworkConfig& config) {
  config.validate();
  return LayoutBuilder(config).specs;
}

void check_layout(const NetworkConfig& config, const StoredTensors& tensors) {
  const auto layout = parameter_layout(config);
  for (const auto& [name, spec] : layout) {
    const std::vector<int64_t>& shape = required(tensors, name).shape;
    if (shape != spec.shape) throw Error("tensor '{}' has shape {}, but the network needs {}", name, shape, spec.shape);
  }
  for (const auto& [name, tensor] : tensors) {
    if (!layout.contains(name)) throw Error("tensor '{}' is not part of the network", name);
  }
}

NetworkConfig infer_config(const StoredTensors& tensors, int heads) {
  const auto size = [&](const std::string& name, int axis) {
    const std::vector<int64_t>& shape = required(tensors, name).shape;
    if (shape.size() != 2 || shape[axis] < 1)
      throw Error("tensor '{}' has shape {}, but must be a matrix", name, shape);
    return static_cast<int>(std::min<int64_t>(shape[axis], std::numeric_limits<int>::max()));
  };
  // One more than the highest number after the prefix, so that a layer lost from the middle is reported as missing.
  const auto count_numbered = [&](const std::string& prefix) {
    int count = 0;
    for (const auto& [name, tensor] : tensors) {
      uint8_t number = 0;
      if (!name.starts_with(prefix)) continue;
      std::from_chars(name.data() + prefix.size(), name.data() + name.size(), number);
      count = std::max(count, number + 1);
    }
    return count;
  };
  // The median, so that one misshapen tensor is blamed, and not all the others.
  std::array widths{size(kEncoderPrefix + "latent_queries", 1), size("frame_pos_emb.weight", 1),
                    size(kDecoderPrefix + "to_output.weight", 1)};
  std::ranges::sort(widths);

  NetworkConfig config = NetworkConfig::paper();
  config.heads = heads;
  config.latents = size(kEncoderPrefix + "latent_queries", 0);
  config.width = widths[1];
  config.block = std::max(1, size("frame_pos_emb.weight", 0) / 2);
  config.layers = count_numbered(kTemporalPrefix);
  if (config.layers > 0) config.latent_hidden = size(kTemporalPrefix + "0.ffn.w1.weight", 0);
  config.encoder_ff_multiple = std::max(1, size(kEncoderPrefix + "ff.net.3.weight", 1) / config.width);
  config.decoder_ff_multiple = std::max(1, size(kDecoderPrefix + "ff.net.3.weight", 1) / config.width);
  config.encoder_graph_layers = count_numbered(kEncoderPrefix + "cloth_gnn.layers.");
  config.decoder_graph_layers = count_numbered(kDecoderPrefix + "gnn.layers.");
  return config;
}

StoredTensors untrained_tensors(const NetworkConfig& config, uint64_t seed) {
  std::mt19937_64 engine(seed);
  StoredTensors tensors;
  for (const auto& [name, spec] : parameter_layout(config))
    tensors[name] = {spec.shape, untrained_values(spec, engine)};
  return tensors;
}

}  // namespace muslin
