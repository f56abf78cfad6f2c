#include "muslin/network/ops/layer_norm.hpp"

#include <ATen/ops/layer_norm.h>

#include "muslin/network/kernels/norm.hpp"

namespace muslin {

Tensor LayerNorm::operator()(const Tensor& tokens) const {
  if (!suits_kernels(tokens)) return at::layer_norm(tokens, gain.sizes(), gain, bias, epsilon);

  const Tensor x = with_dense_rows(tokens);
  const int64_t rows = x.size(0), width = x.size(1);
  const Tensor moments = uninitialised(rows, 2);
  Tensor out = uninitialised(rows, width);
  kernels::layer_norm(as_matrix(x), as_matrix(gain).data, as_matrix(bias).data, static_cast<float>(epsilon),
                      as_matrix(moments), as_matrix(out));
  if (wants_gradient({x, gain, bias})) {
    record_gradient(out, {x, gain, bias}, [x, gain = gain, moments, rows, width](const Tensor& gradient) {
      const Tensor x_gradient = uninitialised(rows, width);
      const Tensor shares = uninitialised(kernels::ceil_div(rows, kernels::kNormBlockRows), 2 * width).zero_();
      kernels::layer_norm_backward(as_matrix(x), as_matrix(gain).data, as_matrix(moments), as_matrix(gradient),
                                   as_matrix(x_gradient), as_matrix(shares));
      const std::vector<Tensor> totals = shares.sum(0).chunk(2);
      return std::vector{x_gradient, totals[0], totals[1]};
    });
  }
  return out;
}

}  // namespace muslin
