#include "muslin/network/model_file.hpp"

#include <charconv>

#include "muslin/mesh/error.hpp"
#include "muslin/network/checkpoint/checkpoint.hpp"

namespace muslin {
namespace {

constexpr int kFormatVersion = 1;
constexpr const char* kVersionKey = "muslin.format_version";
constexpr const char* kConfigKey = "muslin.network";
constexpr std::string_view kNotePrefix = "note.";

// The one setting that a checkpoint's shapes do not show.
constexpr int kCheckpointHeads = 12;

bool is_checkpoint(const std::filesystem::path& path) {
  return path.extension() == ".pt" || path.extension() == ".pth";
}

void check_version(const std::string& text) {
  int version = 0;
  const char* end = text.data() + text.size();
  if (std::from_chars(text.data(), end, version).ptr != end || version < 1) {
    throw Error("'{}' is not a format version", text);
  }
  if (version > kFormatVersion) {
    throw Error("the model has format version {}, and this Muslin reads up to {}; update Muslin", version,
                kFormatVersion);
  }
}

StoredModel from_safetensors(TensorFile file, const std::string& name) try {
  if (!file.metadata.contains(kVersionKey)) throw Error("not a Muslin model: its metadata has no '{}'", kVersionKey);
  check_version(file.metadata[kVersionKey]);
  StoredModel model{NetworkConfig::from_json(file.metadata[kConfigKey]), std::move(file.tensors), {}};
  check_layout(model.config, model.tensors);
  for (const auto& [key, value] : file.metadata) {
    if (key.starts_with(kNotePrefix)) model.notes[key.substr(kNotePrefix.size())] = value;
  }
  return model;
} catch (const Error& error) {
  throw Error("{}: {}", name, error.what());
}

StoredModel from_checkpoint(StoredTensors tensors, const std::string& name) try {
  const NetworkConfig config = infer_config(tensors, kCheckpointHeads);
  check_layout(config, tensors);
  return {config, std::move(tensors), {}};
} catch (const Error& error) {
  throw Error("{}: {}", name, error.what());
}

}  // namespace

StoredModel read_model(const std::filesystem::path& path) {
  return is_checkpoint(path) ? from_checkpoint(read_checkpoint(path), path)
                             : from_safetensors(read_safetensors(path), path);
}

StoredModel parse_model(std::span<const std::byte> bytes, const std::string& name) {
  return from_safetensors(parse_safetensors(bytes, name), name);
}

void write_model(const std::filesystem::path& path, StoredModel model) {
  if (is_checkpoint(path)) {
    if (model.config.head != Head::positions || model.config.heads != kCheckpointHeads || model.config.latents == 0 ||
        model.config.history > 0) {
      throw Error(
          "{}: the authors' format holds only the paper's head, with latents, no history and {} attention heads; write "
          "a .safetensors",
          path.string(), kCheckpointHeads);
    }
    write_checkpoint(path, model.tensors);
    return;
  }
  TensorFile file{std::move(model.tensors),
                  {{kVersionKey, std::to_string(kFormatVersion)}, {kConfigKey, model.config.to_json()}}};
  for (const auto& [key, value] : model.notes) file.metadata[std::string(kNotePrefix) + key] = value;
  write_safetensors(path, file);
}

}  // namespace muslin
