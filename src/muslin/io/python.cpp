#include "muslin/io/python.hpp"

#include <cstdlib>

namespace muslin {

std::string python_program() {
  const char* chosen = std::getenv("MUSLIN_PYTHON");
  return chosen != nullptr ? chosen : MUSLIN_PYTHON;
}

}  // namespace muslin
