#include <mutex>

#include "muslin/collision/crossings.hpp"
#include "muslin/collision/guard.hpp"
#include "muslin/mesh/error.hpp"
#include "muslin/python/bindings.hpp"
#include "muslin/simulation/simulator.hpp"
#include "muslin/training/loss_terms.hpp"

namespace muslin::python {
namespace {

// A cloth and a collider whose positions come as one array, the cloth's first.
class Contacts {
 public:
  Contacts(const PointsIn& cloth, const FacesIn& faces, const PointsIn& collider, const FacesIn& collider_faces)
      : surfaces_(with_faces(mesh_in(cloth, faces)), mesh_in(collider, collider_faces)) {}

  ArrayOut guard(const PointsIn& start, const PointsIn& proposal) {
    Points x(sized(proposal).begin(), sized(proposal).end());
    work([&] {
      require_clean(broad_phase_, finite(start));
      guard_(points_in(start), x);
    });
    return array_out(std::move(x));
  }

  ArrayOut weights(const PointsIn& start, const PointsIn& end, double epsilon, bool self, bool collider) {
    return array_out(work(
        [&] { return ccd_weights(surfaces_, broad_phase_, finite(start), finite(end), {epsilon, self, collider}); }));
  }

  int crossings(const PointsIn& x) {
    return work([&] { return count_crossings(broad_phase_, finite(x)).total(); });
  }

 private:
  static Mesh with_faces(Mesh cloth) {
    if (cloth.triangles.empty()) throw Error("the cloth has no faces");
    return cloth;
  }

  template <class Work>
  std::invoke_result_t<Work> work(const Work& job) {
    const nb::gil_scoped_release released;
    const std::lock_guard lock(mutex_);
    return job();
  }

  std::span<const Vec3> sized(const PointsIn& x) const {
    if (x.shape(0) != surfaces_.rest.size())
      throw Error("the cloth and the collider have {} vertices, not {}", surfaces_.rest.size(), x.shape(0));
    return points_in(x);
  }

  std::span<const Vec3> finite(const PointsIn& x) const {
    if (!std::ranges::all_of(sized(x), [](const Vec3& point) { return point.allFinite(); }))
      throw Error("a vertex is at NaN or infinity");
    return points_in(x);
  }

  Surfaces surfaces_;
  BroadPhase broad_phase_{surfaces_};
  Guard guard_{surfaces_, broad_phase_};
  std::mutex mutex_;
};

ArrayOut planes_out(const PointsIn& cloth, const PointsIn& vertices, const FacesIn& faces) {
  const Mesh collider = mesh_in(vertices, faces);
  std::vector<Eigen::Vector4d> planes;
  {
    const nb::gil_scoped_release released;
    planes = contact_planes(points_in(cloth), collider.vertices, collider.triangles);
  }
  return array_out(std::move(planes));
}

}  // namespace

void bind_collision(nb::module_& module) {
  nb::class_<Contacts>(module, "Contacts")
      .def(nb::init<const PointsIn&, const FacesIn&, const PointsIn&, const FacesIn&>())
      .def("guard", &Contacts::guard)
      .def("ccd_weights", &Contacts::weights)
      .def("crossings", &Contacts::crossings);
  module.def("contact_planes", planes_out);
}

}  // namespace muslin::python
