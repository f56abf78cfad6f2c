#include "muslin/simulation/default_model.hpp"

#include "muslin/io/hub.hpp"
#include "muslin/mesh/embedded.hpp"

MUSLIN_EMBED(muslin_weights, MUSLIN_WEIGHTS)

namespace muslin {

Model default_model() {
  const std::string_view bytes = muslin_weights();
  return Model::from_bytes(std::as_bytes(std::span(bytes)), "the built-in model");
}

std::optional<Model> model_named(const std::string& name) {
  if (name == "none") return std::nullopt;
  if (name.empty()) return default_model();
  return Model::load(local_file(name));
}

}  // namespace muslin
