#include "muslin/simulation/trust.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>

namespace muslin {
namespace {

constexpr const char* kNote = "finest_edge_m";
constexpr double kFullAbove = 0.9, kNoneBelow = 0.7;  // of that

// Zero if the model does not say.
double finest_edge(const Model& model) {
  const auto note = model.notes.find(kNote);
  return note == model.notes.end() ? 0 : std::atof(note->second.c_str());
}

}  // namespace

void note_trained_edge(Model& model, double mean_edge) {
  const double finest = finest_edge(model);
  if (!(finest > 0) || mean_edge < finest) model.notes[kNote] = fmt::format("{:.4g}", mean_edge);
}

double trust_in(const Model& model, double mean_edge) {
  const double finest = finest_edge(model);
  return finest > 0 ? std::clamp((mean_edge / finest - kNoneBelow) / (kFullAbove - kNoneBelow), 0.0, 1.0) : 1;
}

}  // namespace muslin
