#pragma once

#include "muslin/network/model.hpp"

// On a mesh much finer than any that it was trained on, a correcting network does harm: a dress climbs up its wearer.
namespace muslin {

// Records that the model is trained on a cloth of this mean edge, in m.
void note_trained_edge(Model& model, double mean_edge);

// The share of the model's correction to apply, from 1 down to 0.
double trust_in(const Model& model, double mean_edge);

}  // namespace muslin
