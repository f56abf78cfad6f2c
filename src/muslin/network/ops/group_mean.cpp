#include "muslin/network/ops/group_mean.hpp"

#include <ATen/ops/embedding_bag.h>
#include <ATen/ops/gelu.h>
#include <ATen/ops/tensor.h>

namespace muslin {

GroupMean::GroupMean(const std::vector<int>& offsets, const std::vector<int>& members, int64_t token_count,
                     at::Device device)
    : token_count_(token_count),
      offsets_(at::tensor(at::ArrayRef(offsets)).to(device)),
      members_(at::tensor(at::ArrayRef(members)).to(device)) {
  if (!device.is_cpu()) return;
  mean_ = std::make_shared<kernels::SparseMatrix>(kernels::SparseMatrix::averaging(offsets, members, token_count));
  transpose_ = std::make_shared<kernels::SparseMatrix>(mean_->transpose());
}

GroupMean GroupMean::joined(std::span<const GroupMean> parts, at::Device device) {
  const auto append = [](std::vector<int>& all, const Tensor& more, size_t skipped, int shift) {
    const std::span values(more.const_data_ptr<int>() + skipped, more.numel() - skipped);
    all.append_range(values);
    for (int& value : std::span(all).last(values.size())) value += shift;
  };
  std::vector<int> offsets{0}, members;
  int64_t token_count = 0;
  for (const GroupMean& part : parts) {
    append(offsets, part.offsets_, 1, offsets.back());
    append(members, part.members_, 0, static_cast<int>(token_count));
    token_count += part.token_count_;
  }
  return {offsets, members, token_count, device};
}

Tensor GroupMean::gelu_of_mean(const Tensor& tokens, const Tensor& own, const Tensor& residual) const {
  TORCH_CHECK(tokens.size(0) == token_count_, "expected ", token_count_, " vertices but got ", tokens.size(0));
  if (!suits_kernels(tokens)) {
    const Tensor starts = offsets_.slice(0, 0, -1);
    const Tensor mean = std::get<0>(at::embedding_bag(tokens, members_, starts, false, /*mode: mean*/ 1));
    const Tensor out = at::gelu(own.defined() ? mean + own : mean);
    return residual.defined() ? out + residual : out;
  }

  const bool training = wants_gradient({tokens, own, residual});
  Tensor out = uninitialised(mean_->rows(), tokens.size(1));
  const Tensor sums = training ? uninitialised(out.size(0), out.size(1)) : Tensor();
  kernels::sparse_multiply(*mean_, as_matrix(with_dense_rows(tokens)), as_matrix(with_dense_rows(own)),
                           Activation::gelu, as_matrix(with_dense_rows(residual)), as_matrix(sums), as_matrix(out));
  if (training) {
    record_gradient(out, {tokens, own, residual}, [transpose = transpose_, sums](const Tensor& gradient) {
      const Tensor to_sums = uninitialised(sums.size(0), sums.size(1));
      const Tensor to_tokens = uninitialised(transpose->rows(), sums.size(1));
      kernels::activate_backward(Activation::gelu, as_matrix(sums), as_matrix(gradient), as_matrix(to_sums));
      kernels::sparse_multiply(*transpose, as_matrix(to_sums), {}, Activation::none, {}, {}, as_matrix(to_tokens));
      return std::vector{to_tokens, to_sums, gradient};
    });
  }
  return out;
}

}  // namespace muslin
