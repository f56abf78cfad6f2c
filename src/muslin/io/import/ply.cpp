#include "muslin/io/import/ply.hpp"

#include <charconv>
#include <cstring>
#include <map>
#include <sstream>

#include "muslin/io/file.hpp"
#include "muslin/io/polygon.hpp"
#include "muslin/mesh/error.hpp"

// Assimp refuses a PLY that lists its faces first, and drops the seams of one that has UVs on its faces.
namespace muslin {
namespace {

using Decode = double (*)(std::string_view& bytes, bool big_endian);

template <class Stored>
double decode(std::string_view& bytes, bool big_endian) {
  if (bytes.size() < sizeof(Stored)) throw Error("is truncated");
  Stored value{};
  std::memcpy(&value, bytes.data(), sizeof value);
  bytes.remove_prefix(sizeof value);
  if (big_endian) std::ranges::reverse(std::as_writable_bytes(std::span(&value, 1)));
  return value;
}

Decode decoder_for(const std::string& type) {
  static const std::map<std::string, Decode> kTypes{
      {"char", decode<int8_t>},     {"uchar", decode<uint8_t>},   {"short", decode<int16_t>},
      {"ushort", decode<uint16_t>}, {"int8", decode<int8_t>},     {"uint8", decode<uint8_t>},
      {"int16", decode<int16_t>},   {"uint16", decode<uint16_t>}, {"int", decode<int32_t>},
      {"uint", decode<uint32_t>},   {"float", decode<float>},     {"double", decode<double>},
      {"int32", decode<int32_t>},   {"uint32", decode<uint32_t>}, {"float32", decode<float>},
      {"float64", decode<double>}};
  if (!kTypes.contains(type)) throw Error("has a property of the unknown type '{}'", type);
  return kTypes.at(type);
}

struct Property {
  std::span<const double> list(size_t item) const {
    return std::span(values).subspan(ends[item], ends[item + 1] - ends[item]);
  }

  std::string name;
  Decode length, value;  // the first is null unless it is a list
  std::vector<double> values{};
  std::vector<size_t> ends{0};
};

struct Element {
  std::string name;
  size_t count = 0;
  std::vector<Property> properties;
};

class PlyFile {
 public:
  explicit PlyFile(std::string_view bytes) : left_(bytes) {
    read_header();
    for (Element& element : elements_) {
      for (size_t item = 0; item < element.count && !element.properties.empty(); ++item) {
        for (Property& property : element.properties) read(property);
      }
    }
  }

  // The first of these that the element has, or null.
  const Property* find(std::string_view element_name, std::initializer_list<std::string_view> names,
                       bool is_list) const {
    for (const Element& element : elements_) {
      for (const Property& property : element.properties) {
        if (element.name == element_name && std::ranges::count(names, property.name) > 0 &&
            is_list == (property.length != nullptr))
          return &property;
      }
    }
    return nullptr;
  }

 private:
  void read_header() {
    if (left_.starts_with("\xEF\xBB\xBF")) left_.remove_prefix(3);
    if (!left_.starts_with("ply")) throw Error("is not a PLY file");
    for (std::string keyword; keyword != "end_header";) {
      const size_t end = left_.find('\n');
      if (end == std::string_view::npos) throw Error("is truncated within its header");
      std::istringstream words{std::string(left_.substr(0, end))};
      left_.remove_prefix(end + 1);
      std::array<std::string, 4> word;
      if (!(words >> keyword)) keyword.clear();
      words >> word[0] >> word[1] >> word[2] >> word[3];
      if (keyword == "format") format_ = word[0];
      if (keyword == "element") {
        if (std::ranges::count(elements_, word[0], &Element::name) > 0) throw Error("has two '{}' elements", word[0]);
        elements_.push_back({word[0], std::strtoull(word[1].c_str(), nullptr, 10), {}});
      }
      if (keyword != "property" || elements_.empty()) continue;
      elements_.back().properties.push_back(word[0] == "list"
                                                ? Property{word[3], decoder_for(word[1]), decoder_for(word[2])}
                                                : Property{word[1], nullptr, decoder_for(word[0])});
    }
    if (format_ != "ascii" && format_ != "binary_little_endian" && format_ != "binary_big_endian")
      throw Error("has the unknown format '{}'", format_);
  }

  double next(Decode binary) {
    if (format_ != "ascii") return binary(left_, format_ == "binary_big_endian");
    left_.remove_prefix(std::min(left_.size(), left_.find_first_not_of(" \t\r\n+")));
    const std::string_view word = left_.substr(0, left_.find_first_of(" \t\r\n"));
    left_.remove_prefix(word.size());
    double value = 0;
    if (word.empty()) throw Error("is truncated");
    if (const auto [end, error] = std::from_chars(word.begin(), word.end(), value);
        end != word.end() || error != std::errc())
      throw Error("holds '{}', which is not a number", word.substr(0, 40));
    return value;
  }

  void read(Property& property) {
    const double length = property.length == nullptr ? 1 : next(property.length);
    if (!(length >= 0 && length <= 2 * kMostPolygonCorners)) throw Error("has a list of {} items", length);
    for (int i = 0; i < length; ++i) property.values.push_back(next(property.value));
    if (property.length != nullptr) property.ends.push_back(property.values.size());
  }

  std::string_view left_;
  std::string format_;
  std::vector<Element> elements_;
};

Mesh mesh_in(const PlyFile& file, UvMap& seamed_uv) {
  const auto of_vertex = [&](std::initializer_list<std::string_view> names) {
    return file.find("vertex", names, false);
  };
  const Property *x = of_vertex({"x"}), *y = of_vertex({"y"}), *z = of_vertex({"z"});
  const Property *u = of_vertex({"s", "u", "texture_u"}), *v = of_vertex({"t", "v", "texture_v"});
  const Property *faces = file.find("face", {"vertex_indices", "vertex_index"}, true),
                 *uv = file.find("face", {"texcoord"}, true);
  if (x == nullptr || y == nullptr || z == nullptr || faces == nullptr) throw Error("has no faces, or no x, y and z");

  Mesh mesh;
  for (size_t i = 0; i < x->values.size(); ++i) {
    mesh.vertices.emplace_back(x->values[i], y->values[i], z->values[i]);
    if (u != nullptr && v != nullptr && uv == nullptr) mesh.uv.emplace_back(u->values[i], v->values[i]);
  }
  for (size_t face = 0; face + 1 < faces->ends.size(); ++face) {
    std::vector<int> outline;
    const auto first_uv = static_cast<int>(seamed_uv.points.size());
    for (const double index : faces->list(face)) {
      if (!(index >= 0 && index < static_cast<double>(mesh.vertices.size())))
        throw Error("face {} refers to vertex {}, but there are {}", face, index, mesh.vertices.size());
      if (uv != nullptr)
        seamed_uv.points.push_back(
            2 * outline.size() + 1 < uv->list(face).size() ? Vec2(&uv->list(face)[2 * outline.size()]) : Vec2::Zero());
      outline.push_back(static_cast<int>(index));
    }
    if (outline.size() < 3) continue;
    const auto uv_at = [&](int corner) {
      return first_uv + static_cast<int>(std::ranges::find(outline, corner) - outline.begin());
    };
    for (const auto& [a, b, c] : triangulate_polygon(mesh.vertices, outline)) {
      mesh.triangles.push_back({a, b, c});
      if (uv != nullptr) seamed_uv.triangles.push_back({uv_at(a), uv_at(b), uv_at(c)});
    }
  }
  return mesh;
}

}  // namespace

Mesh read_ply(const std::filesystem::path& path, UvMap& seamed_uv) {
  const std::string bytes = read_file(path);
  return blaming(path, [&] { return mesh_in(PlyFile(bytes), seamed_uv); });
}

}  // namespace muslin
