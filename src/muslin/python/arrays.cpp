#include "muslin/io/dataset.hpp"
#include "muslin/mesh/error.hpp"
#include "muslin/python/bindings.hpp"

namespace muslin::python {
namespace {

class DictionarySource : public ArraySource {
 public:
  explicit DictionarySource(const nb::dict& arrays) : arrays_(arrays) {}

  std::vector<std::string> names() const override { return nb::cast<std::vector<std::string>>(arrays_.keys()); }
  Shape shape(const std::string& name) const override { return nb::cast<Shape>(arrays_[name.c_str()].attr("shape")); }

  void visit_rows(const std::string& name, Rows rows, const RowVisitor& visit) const override {
    const auto array = cast<float>(name);
    rows = rows.within(static_cast<int64_t>(array.shape(0)));
    const size_t size = array.size() / array.shape(0);
    for (int64_t row = rows.first; row < rows.first + rows.count; ++row) visit({array.data() + row * size, size});
  }

  void read(const std::string& name, std::vector<double>& values) const override {
    const auto array = cast<double>(name);
    values.assign(array.data(), array.data() + array.size());
  }

  void read(const std::string& name, std::vector<int32_t>& values) const override {
    std::vector<double> numbers;
    read(name, numbers);
    for (const double number : numbers) {
      if (number != std::trunc(number) || std::abs(number) > std::numeric_limits<int32_t>::max())
        throw Error("array '{}' holds {}, which is not an index", name, number);
      values.push_back(static_cast<int32_t>(number));
    }
  }

 private:
  template <class T>
  nb::ndarray<const T, nb::c_contig, nb::device::cpu> cast(const std::string& name) const {
    return nb::cast<nb::ndarray<const T, nb::c_contig, nb::device::cpu>>(arrays_[name.c_str()]);
  }

  const nb::dict& arrays_;
};

}  // namespace

Mesh mesh_in(const PointsIn& vertices, const FacesIn& faces) {
  const std::span<const Vec3> points = points_in(vertices);
  const auto* first = reinterpret_cast<const Triangle*>(faces.data());
  for (const int corner : std::span(faces.data(), faces.size())) {
    if (corner < 0 || corner >= std::ssize(points))
      throw Error("a face refers to vertex {}, but there are {}", corner, points.size());
  }
  if (!std::ranges::all_of(points, [](const Vec3& point) { return point.allFinite(); }))
    throw Error("a vertex is at NaN or infinity");
  return {{points.begin(), points.end()}, {first, first + faces.shape(0)}, {}};
}

Trajectory run_in(const nb::dict& arrays) { return read_trajectory(DictionarySource(arrays), "the run"); }

nb::dict run_out(const Trajectory& run) {
  const nb::object empty = nb::module_::import_("numpy").attr("empty");
  nb::dict arrays;
  for (const NpzArray& array : arrays_of(run)) {
    if (array.name == "collision") continue;  // large, and only the collider's corners again
    const nb::object values = arrays[array.name.c_str()] = empty(array.shape, array.type);
    auto* next = static_cast<char*>(nb::cast<nb::ndarray<>>(values).data());
    for (size_t piece = 0; piece < array.piece_count; ++piece) next = std::ranges::copy(array.piece(piece), next).out;
  }
  return arrays;
}

bool check_signals(size_t /*done*/, size_t /*total*/) {
  const nb::gil_scoped_acquire gil;
  if (PyErr_CheckSignals() != 0) throw nb::python_error();
  return true;
}

}  // namespace muslin::python
