#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace muslin {

inline constexpr std::string_view kHubPrefix = "hf:";

// A path as it is, or where hf:OWNER/REPO/FILE lies in Hugging Face's usual cache once the hub's own client has fetched
// it. That client reads the user's token and the HF_* variables, and shows its progress on standard error.
std::filesystem::path local_file(const std::string& name);

}  // namespace muslin
