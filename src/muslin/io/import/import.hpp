#pragma once

#include <filesystem>
#include <optional>

#include "muslin/mesh/trajectory.hpp"

namespace muslin {

struct ImportOptions {
  // In place of what the file states.
  std::optional<double> unit{};  // m
  std::optional<char> up{};      // 'x', 'y' or 'z'

  // For a file that states none.
  std::optional<double> usual_unit{};
  std::optional<char> usual_up{};

  std::string clip{};           // a name, or a number from 0, or "none"; by default, the first
  std::optional<double> fps{};  // of a sequence or a cache, or at which a clip is sampled; by default its own, or 60
};

// All of a file's surfaces as one mesh, in metres with Y up, with the file's vertices in the file's order.
struct Imported {
  Mesh mesh;         // in its first pose
  UvMap seamed_uv;   // if the mesh's own cannot hold the UVs
  Track poses;       // if it moves
  Frame unanimated;  // the pose in which it was modelled
  double dt = kFrameTime;
  std::vector<std::string> clips;
  std::optional<double> stated_unit;  // m
  bool numbers_its_vertices = true;   // an exporter has not split them as it pleased
};

// OBJ, PLY, STL, glTF, GLB or FBX, a folder of OBJ frames, or an .npz point cache.
Imported import_mesh(const std::filesystem::path& path, const ImportOptions& options = {});

// Metres in a unit such as "cm", or in a plain number.
double parse_unit(const std::string& text);

// The likely unit of a garment or a prop of this size in it: "m", "cm" or "mm".
const char* likely_unit(double size);

}  // namespace muslin
