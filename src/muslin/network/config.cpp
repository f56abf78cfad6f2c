#include "muslin/network/config.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "muslin/mesh/error.hpp"

namespace muslin {
namespace {

struct Setting {
  std::string_view name;
  int NetworkConfig::* value;
  int least, most;  // the upper limits only keep sizes from overflowing
};

constexpr Setting kSettings[] = {
    {"width", &NetworkConfig::width, 1, 16384},
    {"heads", &NetworkConfig::heads, 1, 256},
    {"latents", &NetworkConfig::latents, 0, 65536},
    {"layers", &NetworkConfig::layers, 0, 256},
    {"latent_hidden", &NetworkConfig::latent_hidden, 1, 65536},
    {"encoder_ff_multiple", &NetworkConfig::encoder_ff_multiple, 1, 16},
    {"decoder_ff_multiple", &NetworkConfig::decoder_ff_multiple, 1, 16},
    {"encoder_graph_layers", &NetworkConfig::encoder_graph_layers, 0, 256},
    {"decoder_graph_layers", &NetworkConfig::decoder_graph_layers, 0, 256},
    {"block", &NetworkConfig::block, 1, 256},
    {"history", &NetworkConfig::history, 0, 256},
    {"patches", &NetworkConfig::patches, 0, 10'000'000},
    {"feature_count", &NetworkConfig::feature_count, 0, 16384},
    {"vector_count", &NetworkConfig::vector_count, 0, 4096},
};

void check_range(const Setting& setting, int64_t value) {
  if (value < setting.least || value > setting.most) {
    throw Error("network setting '{}' is {}; it must be from {} to {}", setting.name, value, setting.least,
                setting.most);
  }
}

}  // namespace

NetworkConfig NetworkConfig::paper() { return {}; }

NetworkConfig NetworkConfig::compact() {
  return {.head = Head::correction,
          .width = 48,
          .heads = 4,
          .latents = 32,
          .layers = 2,
          .latent_hidden = 128,
          .encoder_ff_multiple = 2,
          .decoder_ff_multiple = 1,
          .patches = 256,
          .feature_count = 84,
          .vector_count = 22};
}

NetworkConfig NetworkConfig::from_json(std::string_view text) {
  const auto json = nlohmann::json::parse(text, nullptr, /*allow_exceptions=*/false);
  if (!json.is_object()) throw Error("the network's settings are not a JSON object");
  const auto head = json.find("head");
  if (head != json.end() && *head != "positions" && *head != "correction") {
    throw Error(R"(network setting 'head' must be "positions" or "correction")");
  }
  NetworkConfig config = head != json.end() && *head == "correction" ? compact() : paper();
  for (const auto& [key, value] : json.items()) {
    if (key == "head") continue;
    const Setting* setting = std::ranges::find(kSettings, key, &Setting::name);
    if (setting == std::end(kSettings)) throw Error("unknown network setting '{}'", key);
    if (!value.is_number_integer()) throw Error("network setting '{}' must be a whole number", key);
    check_range(*setting, value.get<int64_t>());
    config.*setting->value = value.get<int>();
  }
  config.validate();
  return config;
}

std::string NetworkConfig::to_json() const {
  nlohmann::json json{{"head", head == Head::correction ? "correction" : "positions"}};
  for (const Setting& setting : kSettings) json[std::string(setting.name)] = this->*setting.value;
  return json.dump();
}

void NetworkConfig::validate() const {
  for (const Setting& setting : kSettings) check_range(setting, this->*setting.value);
  if (width % heads != 0) throw Error("the network's {} heads do not divide its width, {}", heads, width);
  if (head == Head::positions) {
    if (patches != 0 || feature_count != 0 || vector_count != 0) {
      throw Error("network settings 'patches', 'feature_count' and 'vector_count' apply only to the correction head");
    }
    if (layers == 0 && history > 0) throw Error("network setting 'history' needs transformer 'layers' to read it");
  } else if (block != 1 || history != 0) {
    throw Error(
        "network settings 'block' and 'history' are {} and {}, but the correction head takes one frame at a time",
        block, history);
  } else if (patches == 0) {
    throw Error("network setting 'patches' must be positive");
  } else if (feature_count < std::max(1, 3 * vector_count)) {
    throw Error("network setting 'feature_count' is {}; it must be positive and hold the {} vectors of 'vector_count'",
                feature_count, vector_count);
  }
}

}  // namespace muslin
