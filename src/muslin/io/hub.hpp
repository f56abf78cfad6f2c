#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace muslin {

inline constexpr std::string_view kHubPrefix = "hf:";

// Where hf:OWNER/REPO/FILE lies in Hugging Face's usual cache, once the hub's own client has fetched it. That client
// reads the user's token and the HF_* variables, and shows its progress on standard error.
std::filesystem::path fetch_from_hub(const std::string& name);

}  // namespace muslin
