#include "muslin/io/import/import.hpp"

#include <charconv>

#include "muslin/io/dataset.hpp"
#include "muslin/io/file.hpp"
#include "muslin/io/import/ply.hpp"
#include "muslin/io/import/rig.hpp"
#include "muslin/io/obj.hpp"
#include "muslin/mesh/limits.hpp"

namespace muslin {
namespace {

namespace fs = std::filesystem;

const Rig::Clip* chosen_clip(const Rig& rig, const std::string& name, std::span<const std::string> names) {
  if (name == "none" || (name.empty() && rig.clips.empty())) return nullptr;
  for (const Rig::Clip& clip : rig.clips) {
    if (name.empty() || clip.name == name) return &clip;
  }
  // FBX exporters put the armature's name first.
  for (const Rig::Clip& clip : rig.clips) {
    if (clip.name.ends_with("|" + name) || std::to_string(&clip - rig.clips.data()) == name) return &clip;
  }
  throw Error("has no clip '{}'; it has {}", name,
              names.empty() ? "none" : fmt::format("'{}'", fmt::join(names, "', '")));
}

Imported from_rig(const Rig& rig, const std::string& clip_name, double dt) {
  Imported imported;
  imported.dt = dt;
  imported.stated_unit = rig.unit;
  imported.numbers_its_vertices = false;
  for (const Rig::Clip& clip : rig.clips) imported.clips.push_back(clip.name);
  const Rig::Clip* clip = chosen_clip(rig, clip_name, imported.clips);
  const bool has_uv = std::ranges::any_of(rig.parts, [](const Rig::Part& part) { return !part.mesh.uv.empty(); });
  for (const Rig::Part& part : rig.parts) {
    Mesh mesh = part.mesh;
    if (has_uv) mesh.uv.resize(mesh.vertices.size(), Vec2::Zero());
    append(imported.mesh, mesh);
  }
  imported.mesh.vertices = rig.pose(clip, 0);
  const double frames = clip == nullptr ? 1 : 1 + std::ceil(clip->duration / dt - 1e-3);
  imported.unanimated = to_frame(clip == nullptr ? imported.mesh.vertices : rig.pose(nullptr, 0));
  require_track_fits(frames, static_cast<double>(imported.mesh.vertices.size()));
  for (int frame = 0; frames > 1 && frame < frames; ++frame)
    imported.poses.push_back(to_frame(rig.pose(clip, frame * dt)));
  return imported;
}

Imported from_frames(Triangles triangles, Track frames, double dt) {
  Imported imported;
  imported.mesh = {to_points(frames.front()), std::move(triangles), {}};
  imported.dt = dt;
  if (frames.size() > 1) imported.poses = std::move(frames);
  return imported;
}

void require_usable(const Imported& imported) {
  if (imported.mesh.triangles.empty()) throw Error("has no faces");
  require_at_most(static_cast<double>(imported.mesh.vertices.size()), kMostVertices, "vertices");
  require_at_most(static_cast<double>(imported.mesh.triangles.size()), kMostTriangles, "triangles");
  const auto require_finite = [](const Frame& pose) {
    const auto bad = std::ranges::find_if(pose, [](const Eigen::Vector3f& point) { return !point.allFinite(); });
    if (bad != pose.end()) throw Error("vertex {} is at NaN or infinity", bad - pose.begin());
  };
  require_finite(to_frame(imported.mesh.vertices));
  require_finite(imported.unanimated);
  for (size_t frame = 0; frame < imported.poses.size(); ++frame) require_finite(imported.poses[frame]);
  const auto is_finite = [](const Vec2& uv) { return uv.cast<float>().allFinite(); };
  if (!std::ranges::all_of(imported.mesh.uv, is_finite) || !std::ranges::all_of(imported.seamed_uv.points, is_finite))
    throw Error("has a UV that is NaN or infinite");
}

// Takes this axis to Y without mirroring.
Mat3 standing_up(char axis) {
  if (axis == 'z') return Mat3{{1, 0, 0}, {0, 0, 1}, {0, -1, 0}};
  return axis == 'x' ? Mat3{{0, -1, 0}, {1, 0, 0}, {0, 0, 1}} : Mat3(Mat3::Identity());
}

}  // namespace

Imported import_mesh(const fs::path& path, const ImportOptions& options) {
  const std::string extension = extension_of(path);
  Imported imported;
  std::optional<char> stated_up;
  if (fs::is_directory(path)) {
    MeshSequence sequence = read_obj_sequence(path);
    imported = from_frames(std::move(sequence.triangles), std::move(sequence.frames), kFrameTime);
  } else if (extension == ".obj") {
    imported.mesh = read_obj(path, &imported.seamed_uv);
  } else if (extension == ".ply") {
    imported.mesh = read_ply(path, imported.seamed_uv);
  } else if (extension == ".npz") {
    Trajectory cache = read_point_cache(path);
    imported = from_frames(std::move(cache.collider_triangles), cache.commanded_collider(), cache.dt);
  } else if (const bool is_gltf = extension == ".glb" || extension == ".gltf";
             is_gltf || extension == ".fbx" || extension == ".stl") {
    open_input(path);
    imported = blaming(path, [&] {
      const Rig rig = is_gltf ? read_gltf(path) : read_with_assimp(path);
      stated_up = rig.up;
      return from_rig(rig, options.clip, options.fps ? 1 / *options.fps : kFrameTime);
    });
  } else {
    throw Error(
        "{}: a mesh is an .obj, .ply, .stl, .gltf, .glb or .fbx file, an .npz cache, or a folder of .obj frames",
        path.string());
  }
  if (imported.clips.empty() && !options.clip.empty() && options.clip != "none")
    throw Error("{}: has no clips to choose from", path.string());
  if (imported.unanimated.empty()) imported.unanimated = to_frame(imported.mesh.vertices);
  if (options.fps) imported.dt = 1 / *options.fps;

  const Mat3 into_ours = options.unit.value_or(imported.stated_unit.value_or(options.usual_unit.value_or(1))) *
                         standing_up(options.up.value_or(stated_up.value_or(options.usual_up.value_or('y'))));
  if (!into_ours.isIdentity(0)) {
    for (Vec3& point : imported.mesh.vertices) point = into_ours * point;
    imported.poses.change_each([&](Frame& pose, size_t) { transform(pose, Eigen::Affine3d(into_ours)); });
    transform(imported.unanimated, Eigen::Affine3d(into_ours));
  }
  blaming(path, [&] { require_usable(imported); });
  return imported;
}

double parse_unit(const std::string& text) {
  static const std::map<std::string, double> kUnits{{"m", 1},      {"dm", 0.1},    {"cm", 0.01},
                                                    {"mm", 0.001}, {"in", 0.0254}, {"ft", 0.3048}};
  if (kUnits.contains(text)) return kUnits.at(text);
  double metres = 0;
  const char* end = text.data() + text.size();
  if (std::from_chars(text.data(), end, metres).ptr != end || !(metres >= 1e-9 && metres <= 1e9))
    throw Error("'{}' is not a unit: write m, dm, cm, mm, in, ft, or a length in metres", text);
  return metres;
}

const char* likely_unit(double size) { return size < 20 ? "m" : size < 400 ? "cm" : "mm"; }

}  // namespace muslin
