#include "muslin/network/ops/int8.hpp"

#include <ATen/core/dispatch/Dispatcher.h>

#include "muslin/network/kernels/quantise.hpp"

namespace muslin {
namespace {

// Tokens per product: few enough that the float results are still in cache when they are finished.
constexpr int64_t kInt8BlockRows = 512;

// Processors without VNNI add pairs of products in 16 bits, which 2 * 255 * 63 just fits.
constexpr int kLargestCode = 63;

// oneDNN's operators have no C++ declarations, so they are called by name.
Tensor call_operator(const char* name, torch::jit::Stack arguments) {
  c10::Dispatcher::singleton().findSchemaOrThrow(name, "").callBoxed(arguments);
  return arguments.front().toTensor();
}

}  // namespace

Int8Weights::Int8Weights(const Tensor& weight)
    : for_mean_(weight.to(at::kHalf)), scales_(weight.abs().amax(1).clamp_min(1e-30) / kLargestCode) {
  const Tensor codes = (weight / scales_.unsqueeze(1)).round_();
  row_sums_ = codes.sum(1) * scales_;
  zero_points_ = scales_.new_zeros(scales_.sizes(), at::kLong);
  packed_ = call_operator("onednn::qlinear_prepack",
                          {codes.to(at::kChar).contiguous(), std::vector<int64_t>{kInt8BlockRows, weight.size(1)}});
}

Tensor Int8Weights::apply(const Tensor& x, const Tensor& bias, Activation f, const Tensor& residual) const {
  const int64_t outputs = scales_.size(0);
  Tensor out = uninitialised(x.size(0), kernels::is_gated(f) ? outputs / 2 : outputs);
  const Tensor mean = x.mean(0), of_mean = for_mean_.mv(mean.to(at::kHalf)).to(at::kFloat);
  const Tensor shared = bias.defined() ? of_mean + bias : of_mean;  // [outputs]
  for (int64_t first = 0; first < x.size(0); first += kInt8BlockRows) {
    const auto block = [first](const Tensor& t) { return as_matrix(t).row_block(first, kInt8BlockRows); };
    const kernels::Matrix tokens = block(x);
    const Tensor codes = x.new_empty({tokens.rows, tokens.columns}, at::kByte), grids = uninitialised(tokens.rows, 2);
    kernels::quantise_rows(tokens, as_matrix(mean).data, codes.data_ptr<uint8_t>(), as_matrix(grids));
    const Tensor products = call_operator(
        "onednn::qlinear_pointwise",
        {codes, /*x_scale=*/1.0, /*x_zero_point=*/0, packed_, scales_, zero_points_, /*bias=*/c10::IValue(),
         /*output_scale=*/1.0, /*output_zero_point=*/0, at::kFloat, /*post_op_name=*/"none",
         /*post_op_args=*/c10::List<std::optional<at::Scalar>>(), /*post_op_algorithm=*/""});
    kernels::finish_quantised(as_matrix(products), as_matrix(grids), as_matrix(row_sums_).data, as_matrix(shared).data,
                              f, block(residual), block(out));
  }
  return out;
}

}  // namespace muslin
