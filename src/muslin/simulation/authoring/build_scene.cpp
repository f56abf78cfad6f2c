#include <numbers>

#include "muslin/mesh/error.hpp"
#include "muslin/mesh/repair.hpp"
#include "muslin/simulation/authoring/scene_plan.hpp"
#include "muslin/simulation/authoring/vertex_choice.hpp"
#include "muslin/simulation/prepare.hpp"
#include "muslin/simulation/setup.hpp"

namespace muslin {
namespace {

constexpr double kLargeCloth = 6;  // m across

Eigen::Affine3d motion_of(const Place& place) {
  const Vec3 angles = place.rotate * std::numbers::pi / 180;
  return Eigen::Affine3d(Eigen::Translation3d(place.translate) * Eigen::AngleAxisd(angles.z(), Vec3::UnitZ()) *
                         Eigen::AngleAxisd(angles.y(), Vec3::UnitY()) * Eigen::AngleAxisd(angles.x(), Vec3::UnitX()));
}

Eigen::Affine3d placing(const ObjectPlan& object) { return motion_of(object.place) * Eigen::Scaling(object.scale); }

// Angles are blended as they are typed, so that a key can ask for several turns.
Eigen::Affine3d keyed_motion(const ObjectPlan& object, size_t frame) {
  if (object.keyframes.empty()) return Eigen::Affine3d::Identity();
  const double time = static_cast<double>(frame) * kFrameTime;
  const auto next = std::ranges::upper_bound(object.keyframes, time, {}, &Keyframe::time);
  const Keyframe from = next == object.keyframes.begin() ? Keyframe() : next[-1];
  Place now = from.change;
  if (next != object.keyframes.end()) {
    const double t = (time - from.time) / (next->time - from.time), share = object.ease ? ramp(t, 0, 1) : t;
    now = {now.translate + share * (next->change.translate - now.translate),
           now.rotate + share * (next->change.rotate - now.rotate)};
  }
  const Eigen::Translation3d origin(object.place.translate);
  return origin * motion_of(now) * origin.inverse();
}

size_t keyed_frames(const ObjectPlan& object) {
  return object.keyframes.empty()
             ? 1
             : 1 + static_cast<size_t>(std::ceil(object.keyframes.back().time / kFrameTime - 1e-6));
}

template <class Work>
auto in_place_of(const ObjectPlan& object, const Work& work) {
  return object.where.empty() ? work() : blaming(object.where, work);
}

// A garment in centimetres would be simulated for minutes, as a marquee.
void check_size(const ObjectPlan& object, const Imported& imported, bool is_cloth, const Notice& notice) {
  const Vec3 sizes = bounds(imported.mesh.vertices).sizes().cwiseProduct(object.scale.cwiseAbs());
  const double size = sizes.maxCoeff();
  if (object.import.unit || (object.import.usual_unit && !imported.stated_unit)) return;
  const std::string unit = likely_unit(size), name = object.file.string();
  const auto advice = [&](const std::string& choice) {
    return object.where.empty() ? fmt::format("--{}-unit {}", is_cloth ? "cloth" : "collider", choice)
                                : fmt::format(R"(unit = "{}")", choice);
  };
  const char* spelled = unit == "cm" ? "centimetres" : "millimetres";
  if (unit != "m" && is_cloth) {
    throw Error("{}: is {:.4g} across, so it is likely in {}; give {}, or {} if it really is so large", name, size,
                spelled, advice(unit), advice("m"));
  }
  // A floor may be of any width.
  if (unit != "m" && sizes.minCoeff() > kLargeCloth)
    notice(fmt::format("{}: is {:.4g} m across; if it is in {}, give {}", name, size, spelled, advice(unit)));
  if (is_cloth && size > kLargeCloth)
    notice(fmt::format("{}: is taken to be {:.4g} m across; if it is not, give its unit, such as {}", name, size,
                       advice("dm")));
}

size_t blend_frames(const ColliderPlan& plan) { return static_cast<size_t>(std::lround(plan.blend_in / kFrameTime)); }

// Garments are modelled on a character's unanimated pose, and clips seldom start in it.
Track blended_in(const Frame& unanimated, size_t count, const Track& clip) {
  const Frame way = difference(clip.front(), unanimated);
  Track poses;
  for (size_t frame = 0; frame < count; ++frame) {
    const auto share = static_cast<float>(ramp(static_cast<double>(frame), 0, static_cast<double>(count)));
    Frame pose = unanimated;
    for (size_t v = 0; v < way.size(); ++v) pose[v] += share * way[v];
    poses.push_back(std::move(pose));
  }
  for (size_t frame = 0; frame < clip.size(); ++frame) poses.push_back(clip[frame]);
  return poses;
}

// As a scene with no cloth, at 60 frames a second.
Trajectory load_collider(const ColliderPlan& plan, const Notice& notice) {
  Imported imported = import_mesh(plan.file, plan.import);
  check_size(plan, imported, false, notice);
  if (imported.clips.size() > 1 && plan.import.clip.empty())
    notice(
        fmt::format("{}: playing the first of its clips, '{}'", plan.file.string(), fmt::join(imported.clips, "', '")));
  Trajectory body = standing(imported.mesh);
  if (!imported.poses.empty()) body.collider = std::move(imported.poses);
  body.dt = imported.dt;
  const size_t frames = blaming(plan.file, [&] { return recorded_frames(body); });
  body = resampled(std::move(body), frames + 1);
  if (body.collider.size() > frames && body.collider[frames] == body.collider[frames - 1]) body.collider.resize(frames);
  if (blend_frames(plan) > 0) body.collider = blended_in(imported.unanimated, blend_frames(plan), body.collider);
  if (!imported.numbers_its_vertices) weld_collider(body);
  body.collider.change_each([&](Frame& pose, size_t) { transform(pose, placing(plan)); });
  return body;
}

Trajectory all_colliders(const ScenePlan& plan, const Notice& notice) {
  std::vector<Trajectory> bodies;
  Trajectory scene;
  size_t frames = 1, vertices = 0;
  for (const ColliderPlan& collider : plan.colliders) {
    const Trajectory& body =
        bodies.emplace_back(in_place_of(collider, [&] { return load_collider(collider, notice); }));
    frames = std::max(
        {frames, keyed_frames(collider),
         collider.loop && body.collider.size() > 1 ? plan.frames.value_or(kUsualFrames) : body.collider.size()});
    append(scene.collider_triangles, body.collider_triangles, vertices);
    vertices += body.collider.vertices();
  }
  if (plan.frames) frames = std::min<size_t>(frames, *plan.frames + 1);
  blaming("the collider", [&] {
    require_track_fits(static_cast<double>(std::min<size_t>(frames, kMostFrames)), static_cast<double>(vertices));
  });
  for (size_t frame = 0; frame < frames; ++frame) {
    Frame all;
    for (size_t i = 0; i < bodies.size(); ++i) {
      const Track& poses = bodies[i].collider;
      // A looping clip ends as it began.
      const size_t first = blend_frames(plan.colliders[i]), period = std::max<size_t>(1, poses.size() - 1 - first);
      Frame pose = poses.held_at(plan.colliders[i].loop && frame > first ? first + (frame - first) % period : frame);
      transform(pose, keyed_motion(plan.colliders[i], frame));
      all.append_range(pose);
    }
    scene.collider.push_back(std::move(all));
  }
  return scene;
}

Piece load_cloth(const ClothPlan& plan, const Notice& notice) {
  ImportOptions options = plan.import;
  options.clip = "none";
  Piece piece{plan.sheet.value_or(Mesh())};
  if (!plan.sheet) {
    Imported imported = import_mesh(plan.file, options);
    check_size(plan, imported, true, notice);
    piece = {std::move(imported.mesh), {}, std::move(imported.seamed_uv)};
  }
  transform(piece.mesh, placing(plan));
  if (plan.rest.empty()) return piece;
  Mesh rest = import_mesh(plan.rest, options).mesh;
  if (rest.vertices.size() != piece.mesh.vertices.size()) {
    throw Error("{}: has {} vertices, and {} has {}; a rest shape needs the cloth's, in the same order",
                plan.rest.string(), rest.vertices.size(), plan.file.string(), piece.mesh.vertices.size());
  }
  transform(rest, placing(plan));
  piece.rest = std::move(rest.vertices);
  return piece;
}

// Empty unless a seam runs through a vertex of one of them.
UvMap joined_uv(std::span<const Piece> pieces) {
  UvMap all;
  if (std::ranges::all_of(pieces, [](const Piece& piece) { return piece.seamed_uv.triangles.empty(); })) return all;
  for (const Piece& piece : pieces) {
    UvMap own = piece.seamed_uv.triangles.empty() ? UvMap{piece.mesh.uv, piece.mesh.triangles} : piece.seamed_uv;
    if (own.points.empty()) own.points.resize(piece.mesh.vertices.size(), Vec2::Zero());
    append(all.triangles, own.triangles, all.points.size());
    all.points.append_range(own.points);
  }
  return all;
}

void add_pins(Trajectory& scene, const PinPlan& pins, const ObjectPlan& mover, int first, size_t count) {
  const auto cloth = std::span(scene.cloth.front()).subspan(first, count);
  for (const int v : blaming("attach", [&] { return chosen_vertices(pins.attached, cloth); }))
    scene.attached.push_back(first + v);
  Frame places;
  for (const int v : blaming("pin", [&] { return chosen_vertices(pins.fixed, cloth); })) {
    scene.pins.push_back(first + v);
    places.push_back(cloth[v]);
  }
  if (places.empty()) return;
  scene.pin_target.change_each([&](Frame& targets, size_t frame) {
    Frame moved = places;
    transform(moved, keyed_motion(mover, frame));
    targets.append_range(moved);
  });
}

}  // namespace

std::vector<std::filesystem::path> ScenePlan::files() const {
  std::vector<std::filesystem::path> all;
  for (const ClothPlan& cloth : cloths) all.insert(all.end(), {cloth.file, cloth.rest});
  for (const ColliderPlan& collider : colliders) all.push_back(collider.file);
  return all;
}

Trajectory build_scene(const ScenePlan& plan, const Notice& notice) {
  std::vector<Piece> pieces;
  std::vector<Material> materials;
  size_t keyed = 1;
  for (const ClothPlan& cloth : plan.cloths) {
    pieces.push_back(in_place_of(cloth, [&] { return load_cloth(cloth, notice); }));
    materials.push_back(cloth.material);
    keyed = std::max(keyed, keyed_frames(cloth));
  }
  Trajectory scene = dressed(all_colliders(plan, notice), pieces, plan.placement);
  scene.surroundings = plan.surroundings;
  set_materials(scene, materials);

  if (keyed > 1) scene.pin_target = {Frame()};
  scene.pin_target.resize(std::min<size_t>(keyed, plan.frames.value_or(kMostFrames)));
  add_pins(scene, plan.pins, {}, 0, scene.cloth.vertices());
  for (int first = 0, i = 0; i < std::ssize(pieces); first += static_cast<int>(pieces[i++].mesh.vertices.size())) {
    const ClothPlan& cloth = plan.cloths[i];
    in_place_of(cloth, [&] { add_pins(scene, cloth.pins, cloth, first, pieces[i].mesh.vertices.size()); });
  }
  const size_t vertices = scene.rest.vertices.size(), faces = scene.rest.triangles.size();
  repair_cloth(scene, joined_uv(pieces));
  if (scene.rest.vertices.size() < vertices || scene.rest.triangles.size() < faces) {
    notice(fmt::format(
        "welding and mending the cloth took out {} vertices and {} faces; every output but .npz has them again",
        vertices - scene.rest.vertices.size(), faces - scene.rest.triangles.size()));
  }
  return scene;
}

}  // namespace muslin
