#include "muslin/io/settings.hpp"

#include <toml++/toml.h>

#include <algorithm>
#include <numeric>
#include <sstream>

#include "muslin/io/file.hpp"
#include "muslin/mesh/error.hpp"

namespace muslin {

namespace fs = std::filesystem;

struct Settings::Table {
  std::optional<Settings> child(const std::string& key, const toml::node& node) const {
    if (!node.is_table()) return std::nullopt;
    return Settings(std::make_shared<Table>(Table{document, node.as_table(), source, folder, prefix + key + "."}));
  }

  std::optional<fs::path> path_in(const toml::node& node) const {
    if (!node.is_string() || node.as_string()->get().empty()) return std::nullopt;
    std::string text = node.as_string()->get();
    // As typed on Windows.
    if (std::error_code error; !fs::exists(folder.value_or("") / text, error)) std::ranges::replace(text, '\\', '/');
    return folder.value_or("") / text;
  }

  std::shared_ptr<const toml::table> document;
  const toml::table* values;
  std::string source;
  std::optional<fs::path> folder;  // none, unless the source is a file
  std::string prefix;
};

namespace {

size_t edit_distance(const std::string& a, const std::string& b) {
  std::vector<size_t> row(b.size() + 1);
  std::ranges::iota(row, 0);
  for (const char letter : a) {
    size_t diagonal = row[0]++;
    for (size_t j = 1; j < row.size(); ++j)
      diagonal = std::exchange(row[j], std::min({row[j] + 1, row[j - 1] + 1, diagonal + (letter == b[j - 1] ? 0 : 1)}));
  }
  return row.back();
}

std::optional<double> finite_number(const toml::node& node) {
  const std::optional<double> value = node.is_number() ? node.value<double>() : std::nullopt;
  return value && std::isfinite(*value) ? value : std::nullopt;
}

}  // namespace

Settings Settings::load(const fs::path& path) try {
  const std::string text = read_file(path);
  if (text.contains('\0')) throw Error("{}: is not UTF-8 text; save it as that", path.string());
  const auto document = std::make_shared<toml::table>(toml::parse(text));
  return Settings(std::make_shared<Table>(Table{document, document.get(), path, path.parent_path(), ""}));
} catch (const toml::parse_error& error) {
  throw Error("{} line {}: {}", path.string(), error.source().begin.line, error.description());
}

Settings Settings::from_assignment(const std::string& text) try {
  const size_t equals = text.find('=');
  if (equals == std::string::npos) throw Error("{}: write key=value", text);
  auto document = std::make_shared<toml::table>();
  try {
    *document = toml::parse(text);
  } catch (const toml::parse_error&) {
    std::ostringstream quoted;
    quoted << text.substr(0, equals + 1) << toml::value(text.substr(equals + 1));
    *document = toml::parse(quoted.str());
  }
  return Settings(std::make_shared<Table>(Table{document, document.get(), text, std::nullopt, ""}));
} catch (const toml::parse_error& error) {
  throw Error("{}: {}", text, error.description());
}

template <class Item, class Read>
std::optional<Item> Settings::one(const std::string& key, const std::string& wanted, const Read& read) {
  asked_.insert(key);
  const toml::node* node = table_->values->get(key);
  if (node == nullptr) return std::nullopt;
  std::optional<Item> item = read(*node);
  if (!item) fail(key, "must be " + wanted);
  return item;
}

template <class Item, class Read>
std::optional<std::vector<Item>> Settings::list(const std::string& key, const char* wanted, const Read& read) {
  return one<std::vector<Item>>(key, wanted, [&](const toml::node& node) {
    std::optional<std::vector<Item>> items(std::in_place);
    for (size_t i = 0; items && i < (node.is_array() ? node.as_array()->size() : 1); ++i) {
      const std::optional<Item> item = read(node.is_array() ? (*node.as_array())[i] : node);
      item ? items->push_back(*item) : items.reset();
    }
    return items;
  });
}

std::optional<double> Settings::number(const std::string& key, double least, double most) {
  return one<double>(key, fmt::format("a number from {} to {}", least, most), [&](const toml::node& node) {
    const std::optional<double> value = finite_number(node);
    return value >= least && value <= most ? value : std::nullopt;
  });
}

std::optional<int> Settings::integer(const std::string& key, int least, int most) {
  return one<int>(key, fmt::format("a whole number from {} to {}", least, most), [&](const toml::node& node) {
    const std::optional<int> value = node.is_number() ? node.value<int>() : std::nullopt;
    return value >= least && value <= most ? value : std::nullopt;
  });
}

std::optional<bool> Settings::flag(const std::string& key) {
  return one<bool>(key, "true or false", [](const toml::node& node) { return node.value_exact<bool>(); });
}

std::optional<std::string> Settings::text(const std::string& key) {
  return one<std::string>(key, "text in quotes", [](const toml::node& node) { return node.value<std::string>(); });
}

std::optional<std::string> Settings::choice(const std::string& key, const std::vector<std::string>& choices) {
  return one<std::string>(key, fmt::format(R"(one of "{}")", fmt::join(choices, R"(", ")")),
                          [&](const toml::node& node) {
                            const std::optional<std::string> value = node.value<std::string>();
                            return std::ranges::count(choices, value.value_or("")) > 0 ? value : std::nullopt;
                          });
}

std::optional<fs::path> Settings::path(const std::string& key) {
  return one<fs::path>(key, "a path in quotes", [&](const toml::node& node) { return table_->path_in(node); });
}

std::optional<Settings> Settings::table(const std::string& key) {
  return one<Settings>(key, "a table", [&](const toml::node& node) { return table_->child(key, node); });
}

std::optional<std::vector<double>> Settings::numbers(const std::string& key) {
  return list<double>(key, "numbers", finite_number);
}

std::optional<std::vector<std::string>> Settings::words(const std::string& key) {
  return list<std::string>(key, "text in quotes, or whole numbers", [](const toml::node& node) {
    return node.is_integer() ? std::to_string(node.as_integer()->get()) : node.value<std::string>();
  });
}

std::optional<std::vector<fs::path>> Settings::paths(const std::string& key) {
  return list<fs::path>(key, "paths in quotes", [&](const toml::node& node) { return table_->path_in(node); });
}

std::vector<Settings> Settings::tables(const std::string& key) {
  return list<Settings>(key, "tables", [&](const toml::node& node) { return table_->child(key, node); })
      .value_or(std::vector<Settings>());
}

std::vector<std::string> Settings::keys() const {
  std::vector<std::string> all;
  for (const auto& [key, value] : *table_->values) all.emplace_back(key.str());
  return all;
}

bool Settings::has_table(const std::string& key) const { return (*table_->values)[key].is_table(); }
bool Settings::has_text(const std::string& key) const { return (*table_->values)[key].is_string(); }

std::string Settings::where(const std::string& key) const {
  if (!table_->folder) return table_->source;
  const toml::node* node = table_->values->get(key);
  return fmt::format("{} line {}", table_->source, (node != nullptr ? node : table_->values)->source().begin.line);
}

void Settings::fail(const std::string& key, const std::string& complaint) const {
  throw Error("{}: '{}{}' {}", where(key), table_->prefix, key, complaint);
}

void Settings::refuse_the_rest() const {
  for (const std::string& key : keys()) {
    if (asked_.contains(key)) continue;
    const std::string nearest =
        std::ranges::min(asked_, {}, [&](const std::string& known) { return edit_distance(key, known); });
    throw Error("{0}: there is no setting '{1}{2}'; the nearest is '{1}{3}'", where(key), table_->prefix, key, nearest);
  }
}

}  // namespace muslin
