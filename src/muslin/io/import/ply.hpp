#pragma once

#include <filesystem>

#include "muslin/mesh/authored.hpp"

namespace muslin {

// Text or binary, with its elements in any order. UVs that it gives face by face go to `seamed_uv`.
Mesh read_ply(const std::filesystem::path& path, UvMap& seamed_uv);

}  // namespace muslin
