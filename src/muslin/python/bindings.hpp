#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "muslin/mesh/trajectory.hpp"

// The package's own modules check and convert their arguments, and document them; these are what they call.
namespace muslin::python {

namespace nb = nanobind;

using WithoutGil = nb::call_guard<nb::gil_scoped_release>;
using PointsIn = nb::ndarray<const double, nb::shape<-1, 3>, nb::c_contig, nb::device::cpu>;
using FacesIn = nb::ndarray<const int32_t, nb::shape<-1, 3>, nb::c_contig, nb::device::cpu>;
using ArrayOut = nb::ndarray<nb::numpy, double>;

inline std::span<const Vec3> points_in(const PointsIn& array) {
  return {reinterpret_cast<const Vec3*>(array.data()), array.shape(0)};
}

// Throws if a corner is out of range, or a point is not finite.
Mesh mesh_in(const PointsIn& vertices, const FacesIn& faces);

// Rows of doubles, which the array takes over.
template <class Row>
ArrayOut array_out(std::vector<Row> rows) {
  auto* owned = new std::vector<Row>(std::move(rows));
  const nb::capsule owner(owned, [](void* data) noexcept { delete static_cast<std::vector<Row>*>(data); });
  return {owned->data(), {owned->size(), sizeof(Row) / sizeof(double)}, owner};
}

// From and to a dictionary of arrays in the dataset's schema.
Trajectory run_in(const nb::dict& arrays);
nb::dict run_out(const Trajectory& run);

// As a run's progress, without the GIL: lets Python answer Ctrl-C.
bool check_signals(size_t done, size_t total);

void bind_runs(nb::module_& module);
void bind_simulator(nb::module_& module);
void bind_collision(nb::module_& module);

}  // namespace muslin::python
