#pragma once

#include <filesystem>

#include "muslin/mesh/trajectory.hpp"

// Runs for other people's tools, in metres with Y up.
namespace muslin {

// One mesh of a run as it is exported: the cloth as its file had it, or the collider.
struct Exported {
  static Exported cloth_of(const Trajectory& run);

  // The cloth, and the collider if it has faces.
  static std::vector<Exported> all_of(const Trajectory& run);

  Frame at(size_t frame) const;

  const char* name;
  Authored topology;
  Track frames;  // only one, if it never moves
};

// Each mesh's points as time samples.
void write_usda(const std::filesystem::path& path, const Trajectory& run);

// Each frame as a morph target. Where a UV seam runs through a vertex, copies of it follow the file's own vertices.
void write_glb(const std::filesystem::path& path, const Trajectory& run);

// Throws if that could not hold so many frames of the scene.
void check_glb_size(const std::filesystem::path& path, const Trajectory& scene, size_t frames);

// The cloth's points alone, for a mesh cache modifier.
void write_pc2(const std::filesystem::path& path, const Trajectory& run);

}  // namespace muslin
