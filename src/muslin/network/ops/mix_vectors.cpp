#include "muslin/network/ops/mix_vectors.hpp"

namespace muslin {
namespace {

void mix_rows(kernels::Matrix head, kernels::Matrix features, kernels::Matrix out) {
  kernels::for_each_block(out.rows, 1, [=](int64_t i) {
    const float *gate = head.row(i), *vector = features.row(i);
    float x = gate[0], y = gate[1], z = gate[2];
    for (int64_t k = 3; k < head.columns; ++k, vector += 3) {
      x += gate[k] * vector[0];
      y += gate[k] * vector[1];
      z += gate[k] * vector[2];
    }
    std::ranges::copy(std::array{x, y, z}, out.row(i));
  });
}

void mix_rows_backward(kernels::Matrix features, kernels::Matrix out_gradient, kernels::Matrix head_gradient) {
  kernels::for_each_block(features.rows, 1, [=](int64_t i) {
    const float *g = out_gradient.row(i), *vector = features.row(i);
    std::copy_n(g, 3, head_gradient.row(i));
    for (int64_t k = 3; k < head_gradient.columns; ++k, vector += 3) {
      head_gradient.row(i)[k] = g[0] * vector[0] + g[1] * vector[1] + g[2] * vector[2];
    }
  });
}

}  // namespace

Tensor mix_vectors(const Tensor& head, const Tensor& features) {
  const int64_t vertices = head.size(0), gates = head.size(1) - 3;
  if (!suits_kernels(head) || wants_gradient({features})) {
    const Tensor vectors = features.narrow(1, 0, 3 * gates).reshape({vertices, gates, 3});
    return head.narrow(1, 0, 3) + (head.narrow(1, 3, gates).unsqueeze(2) * vectors).sum(1);
  }

  const Tensor rows = with_dense_rows(features);
  Tensor out = uninitialised(vertices, 3);
  mix_rows(as_matrix(with_dense_rows(head)), as_matrix(rows), as_matrix(out));
  if (wants_gradient({head})) {
    record_gradient(out, {head}, [rows, vertices, gates](const Tensor& gradient) {
      const Tensor to_head = uninitialised(vertices, 3 + gates);
      mix_rows_backward(as_matrix(rows), as_matrix(gradient), as_matrix(to_head));
      return std::vector{to_head};
    });
  }
  return out;
}

}  // namespace muslin
