#pragma once

#include <nlohmann/json.hpp>

#include "muslin/io/file.hpp"

namespace muslin {

// File names need not be UTF-8, so bytes that are not become U+FFFD.
inline std::string json_text(const nlohmann::json& json) {
  return json.dump(1, ' ', false, nlohmann::json::error_handler_t::replace) + "\n";
}

inline void write_json(const std::filesystem::path& path, const nlohmann::json& json) {
  write_file(path, json_text(json));
}

}  // namespace muslin
