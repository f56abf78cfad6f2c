#include "muslin/training/lessons/samples.hpp"

#include <algorithm>
#include <numbers>

#include "muslin/io/file.hpp"
#include "muslin/io/npz.hpp"
#include "muslin/mesh/error.hpp"

namespace muslin {
namespace {

constexpr float kStepsPerUnit = 1024;  // so the range is 32 units either way

int16_t packed(double value) {
  return static_cast<int16_t>(std::clamp(std::rint(value * kStepsPerUnit), -32767.0, 32767.0));
}

void unpack(std::span<const int16_t> from, size_t columns, size_t vectors, const Eigen::Matrix2f& turn,
            std::span<float> to) {
  for (size_t i = 0; i < from.size(); ++i) to[i] = static_cast<float>(from[i]) / kStepsPerUnit;
  for (size_t row = 0; row < to.size(); row += columns) {
    for (size_t x = row; x < row + 3 * vectors; x += 3) {
      const Eigen::Vector2f turned = turn * Eigen::Vector2f(to[x], to[x + 2]);
      to[x] = turned[0];
      to[x + 2] = turned[1];
    }
  }
}

}  // namespace

Sample::Sample(int mesh, const Features& seen, std::span<const Vec3> relaxed, std::span<const Vec3> answer)
    : mesh(mesh), features(seen.values().size()) {
  std::transform(seen.values().begin(), seen.values().end(), features.begin(), packed);
  for (const Point4& move : seen.moves(relaxed, answer)) {
    for (const float part : move.head<3>()) corrections.push_back(packed(part));
  }
}

void Sample::unpack_turned(Random random, std::span<float> features_out, std::span<float> corrections_out) const {
  Eigen::Matrix2f turn = Eigen::Rotation2Df(static_cast<float>(random.uniform(0, 2 * std::numbers::pi))).matrix();
  if (random.chance(0.5)) turn.col(0) *= -1;
  unpack(features, Features::kCount, Features::kVectors, turn, features_out);
  unpack(corrections, 3, 1, turn, corrections_out);
}

void write_samples(const std::filesystem::path& path, const std::vector<Sample>& samples) {
  std::vector<int32_t> index;  // each sample's mesh and patch count
  int64_t rows = 0;
  for (const Sample& sample : samples) {
    index.insert(index.end(), {sample.mesh, static_cast<int32_t>(sample.patch_count())});
    rows += index.back();
  }
  const auto pieces = [&](auto member) {
    return [&samples, member](size_t i) { return std::string(raw_bytes(samples[i].*member)); };
  };
  write_npz(path, {{"index", "<i4", {std::ssize(samples), 2}, 1, [&](size_t) { return std::string(raw_bytes(index)); }},
                   {"features", "<i2", {rows, Features::kCount}, samples.size(), pieces(&Sample::features)},
                   {"corrections", "<i2", {rows, 3}, samples.size(), pieces(&Sample::corrections)}});
}

std::vector<Sample> read_samples(const std::filesystem::path& path) {
  const NpzReader file(path);
  const auto index = file.read<int32_t>("index");
  const auto features = file.read<int32_t>("features");
  const auto corrections = file.read<int32_t>("corrections");
  std::vector<Sample> samples(index.size() / 2);
  int64_t row = 0;
  for (size_t i = 0; i < samples.size(); ++i) {
    const int64_t end = row + index[2 * i + 1];
    if (end <= row || end * Features::kCount > std::ssize(features) || end * 3 > std::ssize(corrections)) {
      throw Error("{}: 'index' does not match the other arrays", path.string());
    }
    samples[i].mesh = index[2 * i];
    samples[i].features.assign(features.begin() + row * Features::kCount, features.begin() + end * Features::kCount);
    samples[i].corrections.assign(corrections.begin() + row * 3, corrections.begin() + end * 3);
    row = end;
  }
  return samples;
}

}  // namespace muslin
