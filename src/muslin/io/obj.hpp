#pragma once

#include <filesystem>
#include <functional>

#include "muslin/mesh/trajectory.hpp"

namespace muslin {

// Every object in the file as one mesh, with the file's vertices in the file's order and its polygons triangulated.
// It has UVs if all the corners at each vertex agree on one; if they do not, `seamed_uv` takes them.
Mesh read_obj(const std::filesystem::path& path, UvMap* seamed_uv = nullptr);

// The .obj files in a folder, with numbers in their names taken by value, so that 2 comes before 10.
std::vector<std::filesystem::path> obj_files_in(const std::filesystem::path& folder);

// Those files as the frames of one mesh.
struct MeshSequence {
  Triangles triangles;
  Track frames;
};
MeshSequence read_obj_sequence(const std::filesystem::path& folder);

void write_obj(const std::filesystem::path& path, const Mesh& mesh);

// Writes directory/frame_0000.obj onward. No frame appears until all are written; then the surplus frames of an earlier
// sequence of ours are removed, and nothing else is.
void write_obj_sequence(const std::filesystem::path& directory, const Triangles& triangles, const UvMap& uv,
                        size_t frames, const std::function<Frame(size_t)>& frame_at);

}  // namespace muslin
