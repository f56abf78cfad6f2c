#include <numeric>

#include "muslin/io/file.hpp"
#include "muslin/io/import/gltf_accessor.hpp"
#include "muslin/io/import/rig.hpp"

namespace muslin {
namespace {

tinygltf::Model parse(const std::filesystem::path& path) {
  tinygltf::TinyGLTF loader;
  loader.SetImageLoader([](auto...) { return true; }, nullptr);
  const std::string bytes = read_file(path);
  const auto size = static_cast<unsigned>(bytes.size());
  tinygltf::Model model;
  std::string error, warning;
  const bool parsed =
      bytes.starts_with("glTF")
          ? loader.LoadBinaryFromMemory(&model, &error, &warning, reinterpret_cast<const unsigned char*>(bytes.data()),
                                        size, path.parent_path())
          : loader.LoadASCIIFromString(&model, &error, &warning, bytes.data(), size, path.parent_path());
  for (const std::string& extension : model.extensionsRequired) {
    if (extension.ends_with("_compression")) throw Error("needs {}; export it again without compression", extension);
  }
  if (!parsed) throw Error("is not a whole glTF 2 file: {}", error.substr(0, error.find('\n')));
  return model;
}

template <int N>
void copy_if_stated(const std::vector<double>& stated, Eigen::Vector<double, N>& value) {
  if (stated.size() == N) value = Eigen::Vector<double, N>(stated.data());
}

class GltfReader {
 public:
  explicit GltfReader(const std::filesystem::path& path) : model_(parse(path)), place_of_(model_.nodes.size(), -1) {}

  Rig read() && {
    rig_.unit = 1;
    rig_.up = 'y';
    add_nodes();
    std::vector<int> roots;
    if (!model_.scenes.empty()) roots = checked_item(model_.scenes, std::max(0, model_.defaultScene), "scene").nodes;
    std::vector<uint8_t> shown(rig_.nodes.size(), model_.scenes.empty() ? 1 : 0);
    for (const int root : roots) shown[node_at(root)] = 1;
    for (size_t node = 0; node < shown.size(); ++node)
      shown[node] |= rig_.nodes[node].parent < 0 ? 0 : shown[rig_.nodes[node].parent];
    for (int index = 0; index < std::ssize(model_.nodes); ++index) {
      if (model_.nodes[index].mesh >= 0 && shown[node_at(index)] != 0) add_parts(index);
    }
    for (const tinygltf::Animation& animation : model_.animations) add_clip(animation);
    return std::move(rig_);
  }

 private:
  int node_at(int index) const {
    const int place = checked_item(place_of_, index, "node");
    if (place < 0) throw Error("has a node, {}, that is its own ancestor", index);
    return place;
  }

  void add_nodes() {
    std::vector<int> parents(model_.nodes.size(), -1), order;
    for (int index = 0; index < std::ssize(parents); ++index) {
      for (const int child : model_.nodes[index].children) {
        if (checked_item(parents, child, "node") >= 0) throw Error("has a node, {}, with two parents", child);
        parents[child] = index;
      }
    }
    for (int index = 0; index < std::ssize(parents); ++index) {
      if (parents[index] < 0) order.push_back(index);
    }
    for (size_t place = 0; place < order.size(); ++place) {
      const int index = order[place];
      const tinygltf::Node& stated = model_.nodes[index];
      place_of_[index] = static_cast<int>(place);
      order.append_range(stated.children);
      Rig::Node& node = rig_.nodes.emplace_back();
      node.parent = parents[index] < 0 ? -1 : place_of_[parents[index]];
      copy_if_stated(stated.translation, node.translation);
      copy_if_stated(stated.rotation, node.rotation);
      copy_if_stated(stated.scale, node.scale);
      if (stated.matrix.size() == 16) node.matrix.emplace(Eigen::Matrix4d(stated.matrix.data()));
    }
  }

  Eigen::MatrixXd attribute(const std::map<std::string, int>& attributes, const std::string& name, int components,
                            int64_t count) {
    if (!attributes.contains(name)) return accessors_.zeros(components, count);
    Eigen::MatrixXd values = accessors_.read(attributes.at(name), components);
    if (values.cols() != count) throw Error("has {} for {} of a mesh's {} vertices", name, values.cols(), count);
    return values;
  }

  static Points points_of(const Eigen::MatrixXd& columns) {
    return {columns.colwise().begin(), columns.colwise().end()};
  }

  Triangles triangles_of(const tinygltf::Primitive& primitive, const Points& vertices) {
    std::vector<int> corners(vertices.size());
    std::ranges::iota(corners, 0);
    if (primitive.indices >= 0) {
      const Eigen::MatrixXd indices = accessors_.read(primitive.indices, 1);
      std::vector<int> listed;
      for (const double index : indices.reshaped()) listed.push_back(checked_item(corners, index, "vertex"));
      corners = std::move(listed);
    }
    Triangles triangles;
    const bool is_strip = primitive.mode == TINYGLTF_MODE_TRIANGLE_STRIP,
               is_fan = primitive.mode == TINYGLTF_MODE_TRIANGLE_FAN;
    for (size_t i = 0; i + 2 < corners.size(); i += is_strip || is_fan ? 1 : 3) {
      Triangle& face = triangles.emplace_back(Triangle{corners[is_fan ? 0 : i], corners[i + 1], corners[i + 2]});
      if (is_strip && i % 2 == 1) std::swap(face[1], face[2]);
    }
    return triangles;
  }

  void add_skin(const tinygltf::Skin& skin, const tinygltf::Primitive& primitive, Rig::Part& part) {
    const Eigen::MatrixXd binds =
        skin.inverseBindMatrices < 0 ? Eigen::MatrixXd() : accessors_.read(skin.inverseBindMatrices, 16);
    for (int joint = 0; joint < std::ssize(skin.joints); ++joint) {
      const Eigen::Matrix4d bind =
          joint < binds.cols() ? Eigen::Matrix4d(binds.col(joint).data()) : Eigen::Matrix4d::Identity();
      part.joints.push_back({node_at(skin.joints[joint]), Eigen::Affine3d(bind)});
    }
    const int64_t count = std::ssize(part.mesh.vertices);
    for (int set = 0; primitive.attributes.contains(fmt::format("JOINTS_{}", set)); ++set) {
      const Eigen::MatrixXd joints = attribute(primitive.attributes, fmt::format("JOINTS_{}", set), 4, count);
      const Eigen::MatrixXd weights = attribute(primitive.attributes, fmt::format("WEIGHTS_{}", set), 4, count);
      for (int i = 0; i < joints.size(); ++i) {
        if (weights(i) == 0) continue;
        checked_item(part.joints, joints(i), "joint");
        part.influences.push_back({i / 4, static_cast<int>(joints(i)), weights(i)});
      }
    }
  }

  void add_parts(int index) {
    const tinygltf::Node& node = model_.nodes[index];
    const tinygltf::Mesh& mesh = checked_item(model_.meshes, node.mesh, "mesh");
    const std::vector<double>& weights = node.weights.empty() ? mesh.weights : node.weights;
    rig_.nodes[node_at(index)].morphs = Eigen::Map<const Eigen::VectorXd>(weights.data(), std::ssize(weights));
    for (const tinygltf::Primitive& primitive : mesh.primitives) {
      if (primitive.mode < TINYGLTF_MODE_TRIANGLES || !primitive.attributes.contains("POSITION")) continue;
      vertices_ +=
          static_cast<double>(checked_item(model_.accessors, primitive.attributes.at("POSITION"), "accessor").count);
      require_at_most(vertices_, kMostVertices, "vertices");
      Rig::Part& part = rig_.parts.emplace_back();
      part.node = node_at(index);
      part.mesh.vertices = points_of(accessors_.read(primitive.attributes.at("POSITION"), 3));
      part.mesh.triangles = triangles_of(primitive, part.mesh.vertices);
      const int64_t count = std::ssize(part.mesh.vertices);
      if (primitive.attributes.contains("TEXCOORD_0")) {
        // glTF's v runs downward.
        const Eigen::MatrixXd uv = attribute(primitive.attributes, "TEXCOORD_0", 2, count);
        for (int64_t v = 0; v < count; ++v) part.mesh.uv.emplace_back(uv(0, v), 1 - uv(1, v));
      }
      for (const auto& target : primitive.targets)
        part.morphs.push_back(points_of(attribute(target, "POSITION", 3, count)));
      if (node.skin >= 0) add_skin(checked_item(model_.skins, node.skin, "skin"), primitive, part);
    }
  }

  void add_clip(const tinygltf::Animation& animation) {
    using Target = Rig::Track::Target;
    using Curve = Rig::Track::Curve;
    static const std::map<std::string, std::pair<Target, int>> kTargets{{"translation", {Target::translation, 3}},
                                                                        {"rotation", {Target::rotation, 4}},
                                                                        {"scale", {Target::scale, 3}},
                                                                        {"weights", {Target::morphs, 1}}};
    Rig::Clip& clip = rig_.clips.emplace_back();
    clip.name = animation.name.empty() ? std::to_string(rig_.clips.size() - 1) : animation.name;
    for (const tinygltf::AnimationChannel& channel : animation.channels) {
      if (channel.target_node < 0 || !kTargets.contains(channel.target_path)) continue;
      const tinygltf::AnimationSampler& sampler = checked_item(animation.samplers, channel.sampler, "sampler");
      const auto [target, components] = kTargets.at(channel.target_path);
      const Curve curve = sampler.interpolation == "STEP"          ? Curve::step
                          : sampler.interpolation == "CUBICSPLINE" ? Curve::cubic
                                                                   : Curve::linear;
      const Eigen::MatrixXd times = accessors_.read(sampler.input, 1),
                            values = accessors_.read(sampler.output, components);
      const int64_t keys = times.size() * (curve == Curve::cubic ? 3 : 1);
      if (keys == 0 || values.cols() % keys != 0 || (target != Target::morphs && values.cols() != keys) ||
          !std::is_sorted(times.data(), times.data() + times.size()))
        throw Error("has a clip, '{}', whose times are out of order or do not match its values", clip.name);
      clip.tracks.push_back({node_at(channel.target_node),
                             target,
                             curve,
                             {times.data(), times.data() + times.size()},
                             values.reshaped(values.size() / keys, keys)});
      clip.duration = std::max(clip.duration, times.maxCoeff());
    }
  }

  tinygltf::Model model_;
  AccessorReader accessors_{model_};
  std::vector<int> place_of_;  // each of the file's nodes among the rig's
  double vertices_ = 0;
  Rig rig_;
};

}  // namespace

Rig read_gltf(const std::filesystem::path& path) { return GltfReader(path).read(); }

}  // namespace muslin
