#pragma once

#include <filesystem>
#include <optional>

#include "muslin/mesh/mesh.hpp"

namespace muslin {

// Meshes on a tree of nodes, with skins, morph targets and clips, whatever format they came in. Readers check every
// index.
struct Rig {
  struct Track {
    enum class Target { translation, rotation, scale, morphs };
    enum class Curve { step, linear, cubic };

    Eigen::VectorXd at(double time) const;

    int node = 0;
    Target target = Target::translation;
    Curve curve = Curve::linear;
    std::vector<double> times;  // s, ascending
    Eigen::MatrixXd values;     // a column for each time; if cubic, three: the slope in, the value and the slope out
  };

  struct Clip {
    std::string name;
    double start = 0, duration = 0;  // s
    std::vector<Track> tracks;
  };

  struct Node {
    int parent = -1;  // an earlier node
    Vec3 translation = Vec3::Zero(), scale = Vec3::Ones();
    Eigen::Vector4d rotation{0, 0, 0, 1};     // a quaternion's x, y, z and w
    std::optional<Eigen::Affine3d> matrix{};  // in place of those, unless a track moves the node
    Eigen::VectorXd morphs{};                 // the weights of its parts' targets
  };

  struct Joint {
    int node;
    Eigen::Affine3d from_mesh;
  };

  struct Influence {
    int vertex, joint;
    double weight;
  };

  struct Part {
    int node = 0;
    Mesh mesh;
    std::vector<Points> morphs;  // offsets
    std::vector<Joint> joints;
    std::vector<Influence> influences;
  };

  // All the parts' vertices, this long into the clip, which may be null.
  Points pose(const Clip* clip, double time) const;

  std::vector<Node> nodes;
  std::vector<Part> parts;
  std::vector<Clip> clips;
  std::optional<double> unit;  // m, if the file states it
  std::optional<char> up;
};

// Their errors do not name the file.
Rig read_gltf(const std::filesystem::path& path);
Rig read_with_assimp(const std::filesystem::path& path);

}  // namespace muslin
