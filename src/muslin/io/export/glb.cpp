#include <tiny_gltf.h>

#include "muslin/io/export/export.hpp"
#include "muslin/io/file.hpp"
#include "muslin/mesh/error.hpp"
#include "muslin/mesh/repair.hpp"

namespace muslin {
namespace {

constexpr size_t kMostTargets = 10'000;  // a clip has a weight for every target in every frame
constexpr double kMostBytes = 4e9;

// glTF gives a vertex one UV. Returns them, and adds vertices for the other sides of seams.
std::vector<Eigen::Vector2f> split_at_seams(Authored& mesh) {
  std::vector<Eigen::Vector2f> uv(mesh.sources.size(), Eigen::Vector2f::Zero());
  std::vector<uint8_t> taken(uv.size(), 0);
  std::map<std::tuple<int, float, float>, int> vertex_for;
  for (size_t i = 0; i < 3 * mesh.triangles.size(); ++i) {
    int& v = mesh.triangles[i / 3][i % 3];
    const Vec2& stated = mesh.uv.points[mesh.uv.triangles[i / 3][i % 3]];
    const Eigen::Vector2f point = Vec2(stated.x(), 1 - stated.y()).cast<float>();  // its v runs downward
    const auto [entry, is_new] = vertex_for.try_emplace({v, point.x(), point.y()}, v);
    if (is_new && std::exchange(taken[v], 1) != 0) {
      entry->second = static_cast<int>(uv.size());
      mesh.sources.push_back(int{mesh.sources[v]});
      uv.emplace_back();
    }
    uv[v = entry->second] = point;
  }
  return uv;
}

class GlbBuilder {
 public:
  explicit GlbBuilder(double dt) : dt_(dt) {
    model_.asset.generator = "Muslin";
    model_.buffers.resize(1);
    model_.scenes.resize(1);
    model_.defaultScene = 0;
  }

  void add(Exported mesh, const std::vector<double>& colour) {
    tinygltf::Primitive primitive;
    primitive.mode = TINYGLTF_MODE_TRIANGLES;
    if (!mesh.topology.uv.triangles.empty())
      primitive.attributes["TEXCOORD_0"] = add_floats(split_at_seams(mesh.topology), TINYGLTF_TYPE_VEC2);
    const Triangles& triangles = mesh.topology.triangles;
    primitive.indices = add_accessor(add_view(raw_bytes(triangles)), TINYGLTF_COMPONENT_TYPE_UNSIGNED_INT,
                                     TINYGLTF_TYPE_SCALAR, 3 * triangles.size());
    const Frame first = mesh.at(0);
    primitive.attributes["POSITION"] = add_points(first);
    for (size_t frame = 1; frame < mesh.frames.size(); ++frame)
      primitive.targets.push_back({{"POSITION", add_points(difference(mesh.at(frame), first))}});

    const auto index = primitive.material = static_cast<int>(model_.nodes.size());
    tinygltf::Material& material = model_.materials.emplace_back();
    material.doubleSided = true;
    material.pbrMetallicRoughness.baseColorFactor = colour;
    material.pbrMetallicRoughness.metallicFactor = 0;
    model_.meshes.emplace_back().primitives = {primitive};
    model_.nodes.emplace_back().mesh = index;
    model_.nodes.back().name = model_.meshes.back().name = material.name = mesh.name;
    model_.scenes[0].nodes.push_back(index);
    if (mesh.frames.size() > 1) add_channel(index, mesh.frames.size());
  }

  void write(OutputFile& file) {
    tinygltf::TinyGLTF().WriteGltfSceneToStream(&model_, file.stream(), /*prettyPrint=*/false, /*writeBinary=*/true);
  }

 private:
  int add_view(std::string_view bytes) {
    std::vector<unsigned char>& data = model_.buffers[0].data;
    tinygltf::BufferView& view = model_.bufferViews.emplace_back();
    view.buffer = 0;
    view.byteOffset = data.size();
    view.byteLength = bytes.size();
    data.append_range(bytes);
    return static_cast<int>(model_.bufferViews.size()) - 1;
  }

  int add_accessor(int view, int component, int type, size_t count) {
    tinygltf::Accessor& accessor = model_.accessors.emplace_back();
    std::tie(accessor.bufferView, accessor.componentType, accessor.type, accessor.count) =
        std::tuple(view, component, type, count);
    return static_cast<int>(model_.accessors.size()) - 1;
  }

  template <class Item>
  int add_floats(const std::vector<Item>& items, int type) {
    return add_accessor(add_view(raw_bytes(items)), TINYGLTF_COMPONENT_TYPE_FLOAT, type, items.size());
  }

  int add_points(const Frame& points) {
    const int index = add_floats(points, TINYGLTF_TYPE_VEC3);
    const Eigen::AlignedBox3d box = bounds(to_points(points));
    model_.accessors[index].minValues.assign(box.min().begin(), box.min().end());
    model_.accessors[index].maxValues.assign(box.max().begin(), box.max().end());
    return index;
  }

  // In each frame but the first, one target has all the weight.
  void add_channel(int node, size_t frames) {
    std::vector<float> times(frames), weights(frames * (frames - 1), 0);
    for (size_t frame = 1; frame < frames; ++frame) {
      times[frame] = static_cast<float>(static_cast<double>(frame) * dt_);
      weights[frame * frames - 1] = 1;
    }
    model_.animations.resize(1);
    tinygltf::Animation& animation = model_.animations[0];
    animation.name = "simulation";
    tinygltf::AnimationChannel& channel = animation.channels.emplace_back();
    std::tie(channel.sampler, channel.target_node, channel.target_path) =
        std::tuple(static_cast<int>(animation.samplers.size()), node, "weights");
    tinygltf::AnimationSampler& sampler = animation.samplers.emplace_back();
    sampler.input = add_floats(times, TINYGLTF_TYPE_SCALAR);
    model_.accessors.back().minValues = {0};
    model_.accessors.back().maxValues = {times.back()};
    sampler.output = add_floats(weights, TINYGLTF_TYPE_SCALAR);
  }

  double dt_;
  tinygltf::Model model_;
};

}  // namespace

void check_glb_size(const std::filesystem::path& path, const Trajectory& scene, size_t frames) {
  const Authored cloth = authored_cloth(scene);
  const auto bytes = [](size_t count, size_t vertices) {
    return static_cast<double>(count * (12 * vertices + 4 * count));
  };
  if (frames > kMostTargets || bytes(frames, cloth.sources.size() + cloth.uv.points.size()) +
                                       bytes(std::min(frames, scene.collider.size()), scene.collider.vertices()) >
                                   kMostBytes)
    throw Error("{}: a GLB holds at most {} frames and 4 GB; write a .usda or a .pc2", path.string(), kMostTargets);
}

void write_glb(const std::filesystem::path& path, const Trajectory& run) {
  check_glb_size(path, run, run.cloth.size());
  const std::vector<Exported> meshes = Exported::all_of(run);
  GlbBuilder builder(run.dt);
  for (const Exported& mesh : meshes)
    builder.add(mesh, &mesh == meshes.data() ? std::vector{0.6, 0.08, 0.05, 1.0} : std::vector{0.3, 0.36, 0.45, 1.0});
  OutputFile file(path);
  builder.write(file);
  file.commit();
}

}  // namespace muslin
