#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace muslin {

// One table of a TOML file. Each reader gives nothing if the key is absent, and errors name the file and the line.
class Settings {
 public:
  static Settings load(const std::filesystem::path& path);

  // From key=value. A value that is not TOML is text, since shells eat quotes.
  static Settings from_assignment(const std::string& text);

  std::optional<double> number(const std::string& key, double least, double most);
  std::optional<int> integer(const std::string& key, int least, int most);
  std::optional<bool> flag(const std::string& key);
  std::optional<std::string> text(const std::string& key);
  std::optional<std::string> choice(const std::string& key, const std::vector<std::string>& choices);
  std::optional<std::filesystem::path> path(const std::string& key);  // from the file's folder
  std::optional<Settings> table(const std::string& key);

  // One item stands for a list of it.
  std::optional<std::vector<double>> numbers(const std::string& key);
  std::optional<std::vector<std::string>> words(const std::string& key);  // text, or whole numbers as text
  std::optional<std::vector<std::filesystem::path>> paths(const std::string& key);
  std::vector<Settings> tables(const std::string& key);

  std::vector<std::string> keys() const;
  bool has_table(const std::string& key) const;
  bool has_text(const std::string& key) const;

  // The file and the line of the key, or of the table if it lacks the key.
  std::string where(const std::string& key = {}) const;
  [[noreturn]] void fail(const std::string& key, const std::string& complaint) const;

  // Throws if there is a key that no reader asked for, and names the nearest that one did.
  void refuse_the_rest() const;

 private:
  struct Table;
  explicit Settings(std::shared_ptr<const Table> table) : table_(std::move(table)) {}

  template <class Item, class Read>
  std::optional<std::vector<Item>> list(const std::string& key, const char* wanted, const Read& read);
  template <class Item, class Read>
  std::optional<Item> one(const std::string& key, const std::string& wanted, const Read& read);

  std::shared_ptr<const Table> table_;
  std::set<std::string> asked_;
};

}  // namespace muslin
