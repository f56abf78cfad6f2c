#include "muslin/io/settings.hpp"
#include "muslin/mesh/error.hpp"
#include "muslin/physics/material_text.hpp"
#include "muslin/simulation/authoring/scene_plan.hpp"
#include "muslin/simulation/prepare.hpp"

namespace muslin {
namespace {

constexpr double kFarthest = 1e6;  // m, and as many of anything else
constexpr double kLongest = kMostFrames * kFrameTime;

std::optional<Vec3> read_vector(Settings& table, const std::string& key, bool one_serves_all = false) {
  const auto numbers = table.numbers(key);
  if (!numbers) return std::nullopt;
  const bool is_one = one_serves_all && numbers->size() == 1;
  if (numbers->size() != 3 && !is_one) table.fail(key, "must be three numbers, such as [0, 1, 0]");
  const Vec3 vector = is_one ? Vec3::Constant(numbers->front()) : Vec3(numbers->data());
  if (vector.cwiseAbs().maxCoeff() > kFarthest) table.fail(key, "must be within a million of 0");
  return vector;
}

void read_place(Settings& table, Place& place) {
  place = {read_vector(table, "translate").value_or(place.translate),
           read_vector(table, "rotate").value_or(place.rotate)};
}

void read_object(Settings& table, ObjectPlan& object) {
  object.where = table.where();
  object.file = table.path("file").value_or("");
  if (const auto unit = table.has_text("unit") ? table.text("unit") : std::nullopt) {
    object.import.unit = blaming(table.where("unit"), [&] { return parse_unit(*unit); });
  } else {
    object.import.unit = table.number("unit", 1e-9, 1e9);
  }
  if (const auto up = table.choice("up", {"x", "y", "z", "X", "Y", "Z"})) object.import.up = std::tolower(up->front());
  object.scale = read_vector(table, "scale", true).value_or(object.scale);
  if (object.scale.prod() == 0) table.fail("scale", "must not be 0");
  read_place(table, object.place);
  object.ease = table.flag("ease").value_or(false);
  for (Settings& key : table.tables("keyframes")) {
    Keyframe keyframe = object.keyframes.empty() ? Keyframe() : object.keyframes.back();
    const std::optional<double> time = key.number("time", 0, kLongest);
    read_place(key, keyframe.change);
    key.refuse_the_rest();
    if (!time || (!object.keyframes.empty() && *time <= keyframe.time))
      key.fail("time", "must be given, in seconds, and rise from key to key");
    keyframe.time = *time;
    object.keyframes.push_back(keyframe);
  }
}

Material read_material(Settings& cloth) {
  if (!cloth.has_table("material")) {
    const std::string text = cloth.text("material").value_or("");
    return blaming(cloth.where("material"), [&] { return parse_material(text); });
  }
  Settings table = *cloth.table("material");
  const std::string preset = table.text("preset").value_or("");
  Material material = blaming(table.where("preset"), [&] { return parse_material(preset); });
  for (const auto& [name, usual] : Material().fields()) {
    if (const auto value = table.number(name, 0, 1e12))
      blaming(table.where(name), [&, &field = name] { material.set(field, *value); });
  }
  table.refuse_the_rest();
  return material;
}

Mesh read_sheet(Settings table) {
  const std::vector<double> size = table.numbers("size").value_or(std::vector{1.0});
  const int vertices = table.integer("vertices", 4, kMostClothVertices).value_or(2500);
  table.refuse_the_rest();
  if (size.empty() || size.size() > 2 || !(std::ranges::min(size) > 0))
    table.fail("size", "must be a width, or [width, depth], in metres");
  const int columns =
      static_cast<int>(std::clamp(std::round(std::sqrt(vertices * size.front() / size.back())), 2.0, vertices / 2.0));
  return grid(columns, std::max(2, (vertices + columns / 2) / columns), size.front(), size.back());
}

ClothPlan read_cloth(Settings table) {
  ClothPlan cloth;
  read_object(table, cloth);
  if (const auto sheet = table.table("sheet")) cloth.sheet = read_sheet(*sheet);
  cloth.rest = table.path("rest").value_or("");
  cloth.material = read_material(table);
  cloth.pins = {table.words("pin").value_or(cloth.pins.fixed), table.words("attach").value_or(cloth.pins.attached)};
  table.refuse_the_rest();
  if (cloth.file.empty() != cloth.sheet.has_value())
    throw Error("{}: a cloth needs either 'file' or 'sheet'", cloth.where);
  if (!cloth.keyframes.empty() && cloth.pins.fixed.empty())
    table.fail("keyframes", "move a cloth's pins, and it has no 'pin'");
  return cloth;
}

ColliderPlan read_collider(Settings table) {
  ColliderPlan collider;
  read_object(table, collider);
  const auto clip = table.words("clip").value_or(std::vector<std::string>(1));
  if (clip.size() != 1) table.fail("clip", "must be one name or number");
  collider.import.clip = clip[0];
  collider.import.fps = table.number("fps", 1e-3, 1e6);
  collider.blend_in = table.number("blend_in", 0, kLongestSettling).value_or(0);
  collider.loop = table.flag("loop").value_or(false);
  table.refuse_the_rest();
  if (collider.file.empty()) throw Error("{}: a collider needs a 'file'", collider.where);
  return collider;
}

}  // namespace

ScenePlan read_scene_plan(const std::filesystem::path& path) {
  Settings table = Settings::load(path);
  ScenePlan plan;
  plan.frames = table.integer("frames", 1, kMostFrames);
  plan.placement = {table.flag("drop").value_or(false), table.number("floor", -kFarthest, kFarthest)};
  plan.surroundings = {read_vector(table, "gravity").value_or(Surroundings().gravity), read_vector(table, "wind"),
                       table.number("settle", 0, kLongestSettling).value_or(0)};
  for (const Settings& cloth : table.tables("cloth")) plan.cloths.push_back(read_cloth(cloth));
  for (const Settings& collider : table.tables("collider")) plan.colliders.push_back(read_collider(collider));
  table.refuse_the_rest();
  if (plan.cloths.empty()) throw Error("{}: a scene needs a [[cloth]]", path.string());
  return plan;
}

}  // namespace muslin
