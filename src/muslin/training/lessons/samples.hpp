#pragma once

#include <filesystem>

#include "muslin/mesh/random.hpp"
#include "muslin/simulation/features.hpp"

namespace muslin {

// What the network saw in one step, and the correction that would have reached the solver's answer. Both are held in
// 16 bits, since the replay buffer is most of training's memory.
struct Sample {
  Sample() = default;
  Sample(int mesh, const Features& seen, std::span<const Vec3> relaxed, std::span<const Vec3> answer);

  size_t patch_count() const { return corrections.size() / 3; }

  // The same step turned about the vertical, and perhaps mirrored, by chance.
  void unpack_turned(Random random, std::span<float> features_out, std::span<float> corrections_out) const;

  int mesh = 0;                      // as the Replay numbers them
  std::vector<int16_t> features;     // [patches, Features::kCount]
  std::vector<int16_t> corrections;  // [patches, 3]
};

void write_samples(const std::filesystem::path& path, const std::vector<Sample>& samples);
std::vector<Sample> read_samples(const std::filesystem::path& path);

}  // namespace muslin
