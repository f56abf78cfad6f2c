#pragma once

#include <cstddef>

// The dense arithmetic of a sparse Cholesky factor. A panel is column-major, `rows` by `width`: a lower triangle on top
// of a rectangle. Both counts are multiples of 3. What lies above a diagonal is scratch.
namespace muslin {

// Kernels read and rewrite up to this many numbers past the end of a panel, an update or a vector.
constexpr size_t kFrontPadding = 32;

// Factors the panel in place, keeping reciprocals on its diagonal, and sets the lower triangle of `update`, a square of
// side rows - width, to minus the rectangle times its transpose. Returns false if a pivot is not positive.
bool factor_front(double* panel, int rows, int width, double* update);

// One panel's share of solving L y = b, and of L^T x = y. `x` has `rows` entries.
void solve_front_forward(const double* panel, int rows, int width, double* x);
void solve_front_backward(const double* panel, int rows, int width, double* x);

}  // namespace muslin
