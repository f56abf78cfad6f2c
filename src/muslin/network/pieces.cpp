#include "muslin/network/pieces.hpp"

#include <ATen/ops/cat.h>

namespace muslin {

Tensor in_pieces(const Tensor& tokens, const std::function<Tensor(Piece)>& function, const Tensor& appended) {
  constexpr int64_t kFloatsPerPiece = int64_t{2048} * 768;
  const int64_t count = tokens.size(0), rows = kFloatsPerPiece / tokens.size(1);
  // Training keeps every piece anyway, and a GPU needs all the work at once.
  if (count <= rows || at::GradMode::is_enabled() || !suits_kernels(tokens)) {
    return appended.defined() ? at::cat({function({}), appended}) : function({});
  }

  Tensor out;
  for (int64_t first = 0; first < count; first += rows) {
    const Piece piece{false, first, std::min(count, first + rows)};
    const Tensor result = function(piece);
    if (first == 0) out = uninitialised(count + (appended.defined() ? appended.size(0) : 0), result.size(1));
    piece(out).copy_(result);
  }
  if (appended.defined()) out.slice(0, count).copy_(appended);
  return out;
}

}  // namespace muslin
