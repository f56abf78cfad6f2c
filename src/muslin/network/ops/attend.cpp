#include "muslin/network/ops/attend.hpp"

#include <ATen/ops/scaled_dot_product_attention.h>

#include "muslin/network/kernels/attention.hpp"

namespace muslin {
namespace {

bool is_of_many_meshes(const DistanceBias& bias) { return bias.key_sites.defined() && bias.key_sites.dim() == 3; }

Tensor score_bias(const DistanceBias& bias, int64_t meshes) {
  const Tensor queries = bias.query_sites.view({meshes, 1, -1, 1, 4}),
               keys = bias.key_sites.view({meshes, 1, 1, -1, 4});
  const Tensor squared = (queries.narrow(-1, 0, 3) - keys.narrow(-1, 0, 3)).square().sum(-1);  // [meshes, 1, Q, K]
  const Tensor scores = keys.select(-1, 3) - bias.sharpness.view({-1, 1, 1}) * squared;
  return scores - scores.amax(-1, true);  // [meshes, heads, Q, K], with a score in every row that float16 can hold
}

Tensor attend_in_libtorch(const Tensor& queries, const Tensor& keys_values, int64_t heads, const DistanceBias& bias) {
  const int64_t meshes = is_of_many_meshes(bias) ? bias.key_sites.size(0) : 1;
  const auto by_head = [=](const Tensor& x) {
    return x.unflatten(1, {heads, -1}).unflatten(0, {meshes, -1}).transpose(1, 2);
  };
  const std::vector<Tensor> halves = keys_values.chunk(2, 1);
  std::optional<Tensor> mask;
  if (bias.sharpness.defined()) mask = score_bias(bias, meshes).to(queries.scalar_type());
  const Tensor mixed = at::scaled_dot_product_attention(by_head(queries), by_head(halves[0]), by_head(halves[1]), mask);
  return mixed.transpose(1, 2).reshape(queries.sizes());
}

// Keeps alive the tensors that the kernels view.
struct AttentionOperands {
  kernels::Attention views() const {
    return {.heads = heads,
            .queries = as_matrix(queries),
            .keys_values = as_matrix(keys_values),
            .query_sites = as_matrix(bias.query_sites),
            .key_sites = as_matrix(bias.key_sites),
            .sharpness = as_matrix(bias.sharpness).data,
            .out = as_matrix(out),
            .log_totals = as_matrix(log_totals)};
  }

  int64_t heads;
  Tensor queries, keys_values;
  DistanceBias bias;
  Tensor out, log_totals;
};

}  // namespace

Tensor attend(const Tensor& queries, const Tensor& keys_values, int64_t heads, const DistanceBias& bias) {
  if (!suits_kernels(queries) || is_of_many_meshes(bias)) return attend_in_libtorch(queries, keys_values, heads, bias);

  const bool training = wants_gradient({queries, keys_values});
  Tensor out = uninitialised(queries.size(0), queries.size(1));
  const AttentionOperands operands{heads,
                                   with_dense_rows(queries),
                                   with_dense_rows(keys_values),
                                   bias,
                                   out.detach(),
                                   training ? uninitialised(heads, queries.size(0)) : Tensor()};
  kernels::attend(operands.views());
  if (training) {
    record_gradient(out, {queries, keys_values}, [operands](const Tensor& gradient) {
      const Tensor to_queries = uninitialised(operands.queries.size(0), operands.queries.size(1));
      const Tensor to_keys_values = uninitialised(operands.keys_values.size(0), operands.keys_values.size(1));
      kernels::attend_backward(operands.views(), as_matrix(gradient), as_matrix(to_queries), as_matrix(to_keys_values));
      return std::vector{to_queries, to_keys_values};
    });
  }
  return out;
}

}  // namespace muslin
