#pragma once

#include <filesystem>
#include <string_view>

#include "muslin/io/npz.hpp"
#include "muslin/mesh/trajectory.hpp"

// The ClothTransformer dataset's .npz schema, with our optional arrays; see docs/formats.md.
namespace muslin {

// Each material field is an array, named by this prefix and the field.
inline constexpr std::string_view kMaterialPrefix = "material_";

// Reads these frames and no others. A collider that does not move in them comes back as one frame.
Trajectory read_trajectory(const std::filesystem::path& path, Rows frames = {});

// These two need only `traj`.
Track read_cloth_frames(const std::filesystem::path& path);
int64_t frames_in(const std::filesystem::path& path);

// The collider of any file that has `collision_vertices` and `collision_triangles`, and its `dt`, with no cloth.
Trajectory read_animated_collider(const std::filesystem::path& path);

// The same, or else `vertices` [frames, vertices, 3] and `faces`, or a run's cloth, as a collider.
Trajectory read_point_cache(const std::filesystem::path& path);

// Named arrays that are not in a file, read as NpzReader's are.
struct ArraySource {
  virtual ~ArraySource() = default;
  virtual std::vector<std::string> names() const = 0;
  virtual Shape shape(const std::string& name) const = 0;
  virtual void visit_rows(const std::string& name, Rows rows, const RowVisitor& visit) const = 0;
  virtual void read(const std::string& name, std::vector<double>& values) const = 0;
  virtual void read(const std::string& name, std::vector<int32_t>& values) const = 0;
};

// Errors call them by `name`.
Trajectory read_trajectory(const ArraySource& arrays, const std::string& name, Rows frames = {});

// What write_trajectory writes. The run must outlive them.
std::vector<NpzArray> arrays_of(const Trajectory& run);

// Writes a collider frame for each cloth frame, and any that it has beyond those, unless that would be huge.
void write_trajectory(const std::filesystem::path& path, const Trajectory& run);

}  // namespace muslin
