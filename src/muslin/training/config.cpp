#include "muslin/training/config.hpp"

#include <toml++/toml.h>

#include <nlohmann/json.hpp>
#include <sstream>

#include "muslin/io/file.hpp"
#include "muslin/mesh/error.hpp"

namespace muslin {
namespace {

namespace fs = std::filesystem;

// Takes keys out of a table as they are read, so that those left over are unknown.
class Keys {
 public:
  Keys(toml::table table, fs::path folder) : table_(std::move(table)), folder_(std::move(folder)) {}

  template <class Number>
  void read(const char* key, Number& value, Number least, Number most) {
    if (!table_.contains(key)) return;
    const std::optional<Number> stated = table_[key].is_number() ? table_[key].value<Number>() : std::nullopt;
    if (!stated || !(*stated >= least && *stated <= most)) {
      throw Error("'{}' must be a {}number from {} to {}", key, std::is_integral_v<Number> ? "whole " : "", least,
                  most);
    }
    value = *stated;
    table_.erase(key);
  }

  void read(const char* key, fs::path& value) {
    if (const toml::node* node = table_.get(key)) value = path_in(key, *node);
    table_.erase(key);
  }

  void read(const char* key, std::vector<fs::path>& values) {
    if (const toml::array* list = table_[key].as_array()) {
      values.clear();
      for (const toml::node& node : *list) values.push_back(path_in(key, node));
    } else if (const toml::node* node = table_.get(key)) {
      values = {path_in(key, *node)};
    }
    table_.erase(key);
  }

  void read(const char* key, NetworkConfig& value) {
    const toml::table* changes = table_[key].as_table();
    if (changes == nullptr) return;
    std::ostringstream json;
    json << toml::json_formatter(*changes);
    auto merged = nlohmann::json::parse(value.to_json());
    merged.update(nlohmann::json::parse(json.str()));
    value = NetworkConfig::from_json(merged.dump());
    table_.erase(key);
  }

  void refuse_the_rest() const {
    if (!table_.empty()) throw Error("there is no setting '{}'", table_.cbegin()->first.str());
  }

 private:
  fs::path path_in(const char* key, const toml::node& node) const {
    if (!node.is_string()) throw Error("'{}' must be a path", key);
    return (folder_ / node.as_string()->get()).lexically_normal();
  }

  toml::table table_;
  fs::path folder_;
};

void apply(Keys keys, TrainingConfig& config) {
  keys.read("data", config.data);
  keys.read("out", config.out);
  keys.read("start_from", config.start_from);
  keys.read("seed", config.seed, 0, std::numeric_limits<int>::max());
  keys.read("rounds", config.rounds, 1, 100'000);
  keys.read("rollouts", config.rollouts, 1, 100'000);
  keys.read("rollout_frames", config.rollout_frames, 1, 100'000);
  keys.read("labels", config.labels, 1, 100'000);
  keys.read("recorded_labels", config.recorded_labels, 0, 100'000);
  keys.read("remembered_rounds", config.remembered_rounds, 1, 100'000);
  keys.read("least_relax", config.least_relax, 1, 10'000);
  keys.read("most_relax", config.most_relax, 1, 10'000);
  keys.read("steps", config.steps, 1, 100'000'000);
  keys.read("batch", config.batch, 1, 4096);
  keys.read("learning_rate", config.learning_rate, 0.0, 1e6);
  keys.read("weight_decay", config.weight_decay, 0.0, 10.0);
  keys.read("network", config.network);
  keys.refuse_the_rest();
}

// A value that is not TOML is text, since shells eat quotes.
toml::table parse_override(const std::string& text) {
  const size_t equals = text.find('=');
  if (equals == std::string::npos) throw Error("write key=value");
  try {
    return toml::parse(text);
  } catch (const toml::parse_error&) {
    return toml::table{{text.substr(0, equals), text.substr(equals + 1)}};
  }
}

}  // namespace

TrainingConfig TrainingConfig::load(const fs::path& path, std::span<const std::string> overrides) {
  const std::string text = read_file(path);
  TrainingConfig config;
  std::string source = path;
  try {
    apply({toml::parse(text), path.parent_path()}, config);
    for (const std::string& change : overrides) {
      source = change;
      apply({parse_override(change), {}}, config);
    }
    source = path;
    if (config.data.empty() || config.out.empty()) throw Error("'data' and 'out' must both be set");
    if (config.least_relax > config.most_relax) throw Error("'least_relax' is above 'most_relax'");
    if (config.network.head != Head::correction) throw Error("only a network with the correction head can be trained");
  } catch (const toml::parse_error& error) {
    throw Error("{} line {}: {}", source, error.source().begin.line, error.description());
  } catch (const Error& error) {
    throw Error("{}: {}", source, error.what());
  }
  return config;
}

}  // namespace muslin
