#pragma once

#include <string>

namespace muslin {

// The Python that has torch, huggingface_hub and the muslin package.
std::string python_program();

}  // namespace muslin
