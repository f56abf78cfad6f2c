#pragma once

#include <optional>

#include "muslin/network/model.hpp"

namespace muslin {

// The trained compact model that is built into the library.
Model default_model();

// A file, hf:OWNER/REPO/FILE, "none", or, if the name is empty, the built-in one.
std::optional<Model> model_named(const std::string& name);

}  // namespace muslin
