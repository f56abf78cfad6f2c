#pragma once

#include "muslin/network/ops/bridge.hpp"

namespace muslin {

// Cuts the current piece's rows from a tensor. An undefined tensor stays so.
struct Piece {
  Tensor operator()(const Tensor& x) const { return x.defined() && !whole ? x.slice(0, first, end) : x; }

  bool whole = true;
  int64_t first = 0, end = 0;
};

// Runs a row-by-row function of `tokens`, and puts `appended`, if defined, below the result. Inference on the CPU
// takes a big mesh a piece at a time, so that only the result is ever held whole.
Tensor in_pieces(const Tensor& tokens, const std::function<Tensor(Piece)>& function, const Tensor& appended = {});

}  // namespace muslin
