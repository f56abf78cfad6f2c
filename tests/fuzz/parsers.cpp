// A libFuzzer target for every parser of ours; MUSLIN_PARSER names one. Anything but success or an Error is a fault.
#include <unistd.h>

#include <fstream>

#include "muslin/io/dataset.hpp"
#include "muslin/io/file.hpp"
#include "muslin/io/npy_header.hpp"
#include "muslin/io/run_list.hpp"
#include "muslin/io/safetensors.hpp"
#include "muslin/mesh/repair.hpp"
#include "muslin/network/checkpoint/pickle.hpp"
#include "muslin/network/layout.hpp"
#include "muslin/physics/material_text.hpp"
#include "muslin/simulation/authoring/scene_plan.hpp"
#include "muslin/simulation/authoring/vertex_choice.hpp"
#include "muslin/training/config.hpp"

namespace muslin {
namespace {

// In the working folder, so that a name in a file leads nowhere else.
std::filesystem::path saved(const std::string& bytes, const char* extension) {
  const std::filesystem::path path = fmt::format("input-{}{}", getpid(), extension);
  std::filesystem::remove(path);  // truncating would wait for the disk
  std::ofstream(path, std::ios::binary) << bytes;
  return path;
}

// What a reader gives must be fit to use.
void use(const Imported& imported) {
  if (imported.mesh.vertices.size() > 10'000) return;
  Trajectory run;
  run.rest = imported.mesh;
  run.cloth = {to_frame(run.rest.vertices)};
  repair_cloth(run, imported.seamed_uv);
  corner_uvs(run);
}

void use(const Trajectory& run) {
  corner_uvs(run);
  for (const NpzArray& array : arrays_of(run)) array.piece(array.piece_count - 1);
}

// A checksum would turn nearly every change to an archive away, so the arrays are also made straight from the bytes: a
// line for each, with its name, its rank, its sizes and its values.
class TextArrays : public ArraySource {
 public:
  explicit TextArrays(const std::string& text) {
    std::istringstream lines(text);
    for (std::string line, name; std::getline(lines, line);) {
      std::istringstream words(line);
      unsigned rank = 0;
      if (!(words >> name >> rank) || rank > 4) continue;
      Shape shape(rank);
      for (int64_t& size : shape) words >> size;
      const auto count = element_count(shape);
      if (!count || *count > 10'000) continue;
      std::vector<double> values(*count);
      for (double& value : values) words >> value;
      arrays_[name] = {shape, values};
    }
  }

  std::vector<std::string> names() const override {
    std::vector<std::string> all;
    for (const auto& [name, array] : arrays_) all.push_back(name);
    return all;
  }
  Shape shape(const std::string& name) const override { return arrays_.at(name).first; }
  void read(const std::string& name, std::vector<double>& values) const override { values = arrays_.at(name).second; }
  void read(const std::string& name, std::vector<int32_t>& values) const override {
    for (const double value : arrays_.at(name).second)
      values.push_back(static_cast<int32_t>(std::clamp(value, -2e9, 2e9)));
  }
  void visit_rows(const std::string& name, Rows rows, const RowVisitor& visit) const override {
    const auto& [shape, values] = arrays_.at(name);
    const std::vector<float> floats(values.begin(), values.end());
    const size_t size = floats.size() / shape[0];
    rows = rows.within(shape[0]);
    for (int64_t row = 0; row < rows.count; ++row) visit(std::span(floats).subspan((rows.first + row) * size, size));
  }

 private:
  std::map<std::string, std::pair<Shape, std::vector<double>>> arrays_;
};

void read_model_bytes(const std::string& bytes) {
  TensorFile file = parse_safetensors(std::as_bytes(std::span(bytes)), "model");
  check_layout(NetworkConfig::from_json(file.metadata["muslin.network"]), file.tensors);
}

void read_words(const std::string& text) {
  if (text.starts_with('m')) parse_material_range(text.substr(1));
  if (text.starts_with('v')) chosen_vertices({text.substr(1)}, Frame(30, {0, 1, 2}));
  if (text.starts_with('u')) parse_unit(text.substr(1));
}

const std::map<std::string, void (*)(const std::string&)> kParsers{
    {"obj", [](const std::string& bytes) { use(import_mesh(saved(bytes, ".obj"))); }},
    {"ply", [](const std::string& bytes) { use(import_mesh(saved(bytes, ".ply"))); }},
    {"gltf", [](const std::string& bytes) { use(import_mesh(saved(bytes, ".gltf"), {.fps = 2})); }},
    {"npy", [](const std::string& bytes) { parse_npy_header(bytes, "array"); }},
    {"npz", [](const std::string& bytes) { use(read_trajectory(saved(bytes, ".npz"), {std::ssize(bytes) % 2, 9})); }},
    {"arrays", [](const std::string& bytes) { use(read_trajectory(TextArrays(bytes), "run")); }},
    {"safetensors", read_model_bytes},
    {"pickle", [](const std::string& bytes) { unpickle_state_dict(bytes); }},
    {"scene", [](const std::string& bytes) { read_scene_plan(saved(bytes, ".toml")); }},
    {"recipe", [](const std::string& bytes) { TrainingConfig::load(saved(bytes, ".toml")); }},
    {"list", [](const std::string& bytes) { runs_listed_in(saved(bytes, ".txt")); }},
    {"split", [](const std::string& bytes) { runs_in_split({"a/sim_1.npz"}, saved(bytes, ".json"), "test"); }},
    {"words", read_words}};

}  // namespace
}  // namespace muslin

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) try {
  static const auto parse = muslin::kParsers.at(std::getenv("MUSLIN_PARSER"));
  parse({data, data + size});
  return 0;
} catch (const muslin::Error&) {
  return 0;
}
