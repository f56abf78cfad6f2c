#include "muslin/cli/files.hpp"

#include "muslin/mesh/error.hpp"

namespace muslin::cli {

bool is_model(const std::filesystem::path& path) {
  const std::string extension = extension_of(path);
  return extension == ".safetensors" || extension == ".pt" || extension == ".pth";
}

void add_unit(CLI::App& command, const std::string& flag, std::optional<double>& unit, const std::string& help) {
  const auto choose = [&unit, flag](const std::string& text) {
    unit = blaming(flag, [&] { return parse_unit(text); });
  };
  command.add_option_function<std::string>(flag, choose, help);
}

void add_up(CLI::App& command, const std::string& flag, std::optional<char>& up, const std::string& help) {
  const auto choose = [&up](const std::string& axis) { up = axis[0]; };
  command.add_option_function<std::string>(flag, choose, help)
      ->transform(CLI::IsMember({"x", "y", "z"}, CLI::ignore_case));
}

void ImportFlags::add_to(CLI::App& command) {
  add_unit(command, "--unit", unit, "Of meshes: m, dm, cm, mm, in, ft, or a length in metres");
  add_up(command, "--up", up, "Their up axis");
  command.add_option("--clip", clip, "Of an animated file: a name, a number from 0, or none; by default, the first");
  command.add_option("--fps", fps, "Of a folder of OBJ frames or an .npz cache, or at which a clip is sampled")
      ->check(CLI::Range(1e-3, 1e6));
}

}  // namespace muslin::cli
