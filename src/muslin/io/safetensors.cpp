#include "muslin/io/safetensors.hpp"

#include <Eigen/Core>
#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <functional>
#include <nlohmann/json.hpp>

#include "muslin/io/file.hpp"
#include "muslin/io/shape.hpp"
#include "muslin/mesh/error.hpp"

// The format: eight bytes giving the header's length, a JSON header, then the tensors' bytes with no gaps.
namespace muslin {
namespace {

using Json = nlohmann::json;
static_assert(std::endian::native == std::endian::little);

constexpr uint64_t kLargestHeader = 100'000'000;  // bytes; the format's own limit
constexpr const char* kMetadataKey = "__metadata__";

// Copies the file's next bytes.
using ReadNext = std::function<void(void* into, size_t size)>;

struct Entry {
  std::string name;
  Shape shape;
  bool is_half = false;
  uint64_t begin = 0;
  uint64_t end = 0;
};

void check_finite(const std::vector<float>& values, const std::string& file, const std::string& tensor) {
  int bad = 0;  // no early exit, so that the loop vectorises
  for (const float value : values) bad |= static_cast<int>(!std::isfinite(value));
  if (bad != 0) throw Error("{}: tensor '{}' holds a NaN or an infinity", file, tensor);
}

bool holds_sizes(const Json& object, const char* key) {
  return object.contains(key) && object[key].is_array() &&
         std::all_of(object[key].begin(), object[key].end(), [](const Json& j) { return j.is_number_unsigned(); });
}

Entry parse_entry(const std::string& name, const Json& json, const std::string& file) {
  if (!holds_sizes(json, "shape") || !holds_sizes(json, "data_offsets") || json["data_offsets"].size() != 2 ||
      !json.contains("dtype") || !json["dtype"].is_string()) {
    throw Error("{}: tensor '{}' needs a dtype, a shape and two data_offsets", file, name);
  }
  const auto type = json["dtype"].get<std::string>();
  if (type != "F32" && type != "F16") throw Error("{}: tensor '{}' is {}; save it as F32 or F16", file, name, type);

  Entry entry{name, json["shape"].get<Shape>(), type == "F16", json["data_offsets"][0], json["data_offsets"][1]};
  const auto count = element_count(entry.shape);
  if (!count || entry.end < entry.begin ||
      std::cmp_not_equal(entry.end - entry.begin, *count * (entry.is_half ? 2 : 4))) {
    throw Error("{}: tensor '{}' has shape {}, which does not match its bytes {} to {}", file, name,
                shape_text(entry.shape), entry.begin, entry.end);
  }
  return entry;
}

std::map<std::string, std::string> parse_metadata(const Json& json, const std::string& file) {
  if (!json.is_object() || !std::all_of(json.begin(), json.end(), [](const Json& j) { return j.is_string(); })) {
    throw Error("{}: the metadata must map names to strings", file);
  }
  return json.get<std::map<std::string, std::string>>();
}

// Puts the entries in the file's order, and checks that they cover its data exactly.
void order_entries(std::vector<Entry>& entries, uint64_t data_size, const std::string& file) {
  std::ranges::sort(entries, {}, [](const Entry& entry) { return std::pair(entry.begin, entry.end); });
  uint64_t covered = 0;
  for (const Entry& entry : entries) {
    if (entry.begin != covered) throw Error("{}: tensor '{}' overlaps another or follows a gap", file, entry.name);
    if (entry.end > data_size) throw Error("{}: the file is truncated within tensor '{}'", file, entry.name);
    covered = entry.end;
  }
  if (covered != data_size) throw Error("{}: {} stray bytes follow the last tensor", file, data_size - covered);
}

std::vector<float> read_values(const Entry& entry, const ReadNext& read_next) {
  const size_t size = entry.end - entry.begin;
  if (size == 0) return {};
  if (entry.is_half) {
    std::vector<Eigen::half> halves(size / sizeof(Eigen::half));
    read_next(halves.data(), size);
    return {halves.begin(), halves.end()};
  }
  std::vector<float> values(size / sizeof(float));
  read_next(values.data(), size);
  return values;
}

TensorFile parse(uint64_t file_size, const ReadNext& read_next, const std::string& name) {
  uint64_t header_size = 0;
  if (file_size < sizeof header_size) throw Error("{}: too short to be a safetensors file", name);
  read_next(&header_size, sizeof header_size);
  if (header_size > kLargestHeader) throw Error("{}: not a safetensors file", name);
  if (header_size > file_size - sizeof header_size) {
    throw Error("{}: not a safetensors file, or truncated within its header", name);
  }
  std::string text(header_size, ' ');
  read_next(text.data(), text.size());
  const Json header = Json::parse(text, nullptr, /*allow_exceptions=*/false);
  if (!header.is_object()) throw Error("{}: not a safetensors file: its header is not a JSON object", name);

  TensorFile file;
  std::vector<Entry> entries;
  for (const auto& [key, value] : header.items()) {
    if (key == kMetadataKey) {
      file.metadata = parse_metadata(value, name);
    } else {
      entries.push_back(parse_entry(key, value, name));
    }
  }
  order_entries(entries, file_size - sizeof header_size - header_size, name);
  for (const Entry& entry : entries) {
    const StoredTensor& tensor = file.tensors[entry.name] = {entry.shape, read_values(entry, read_next)};
    check_finite(tensor.values, name, entry.name);
  }
  return file;
}

}  // namespace

TensorFile read_safetensors(const std::filesystem::path& path) {
  std::ifstream stream = open_input(path);
  const auto read_next = [&](void* into, size_t size) {
    if (!stream.read(static_cast<char*>(into), static_cast<std::streamsize>(size))) {
      throw Error("{}: reading failed before the end of the file", path.string());
    }
  };
  return parse(std::filesystem::file_size(path), read_next, path.string());
}

TensorFile parse_safetensors(std::span<const std::byte> bytes, const std::string& name) {
  const auto read_next = [&](void* into, size_t size) {
    std::memcpy(into, bytes.data(), size);
    bytes = bytes.subspan(size);
  };
  return parse(bytes.size(), read_next, name);
}

void write_safetensors(const std::filesystem::path& path, const TensorFile& file) {
  Json header = Json::object();
  if (!file.metadata.empty()) header[kMetadataKey] = file.metadata;
  size_t offset = 0;
  for (const auto& [name, tensor] : file.tensors) {
    if (element_count(tensor.shape) != std::ssize(tensor.values)) {
      throw Error("{}: tensor '{}' has shape {} but {} values", path.string(), name, shape_text(tensor.shape),
                  tensor.values.size());
    }
    check_finite(tensor.values, path.string(), name);
    const size_t end = offset + tensor.values.size() * sizeof(float);
    header[name] = {{"dtype", "F32"}, {"shape", tensor.shape}, {"data_offsets", {offset, end}}};
    offset = end;
  }
  std::string text = header.dump();
  text.resize((text.size() + 7) / 8 * 8, ' ');  // aligned data can be mapped in place by other readers

  const std::array<uint64_t, 1> header_size{text.size()};
  std::vector<std::string_view> pieces{raw_bytes(header_size), text};
  for (const auto& [name, tensor] : file.tensors) pieces.push_back(raw_bytes(tensor.values));
  OutputFile output(path);
  for (const std::string_view piece : pieces) output.write(piece);
  output.commit();
}

}  // namespace muslin
