#pragma once

#include "muslin/network/model.hpp"

namespace muslin {

// The trained compact model that is built into the library.
Model default_model();

}  // namespace muslin
