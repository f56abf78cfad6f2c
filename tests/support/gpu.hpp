#pragma once

#include <gtest/gtest.h>

#include <filesystem>

#include "muslin/network/options.hpp"

namespace muslin {

inline bool has_gpu() { return std::filesystem::exists("/dev/nvidiactl"); }

// The GPU has to be opened before any test trains on the CPU.
struct OpenGpuFirst : testing::Environment {
  void SetUp() override {
    if (has_gpu()) check_options({.device = Device::cuda});
  }
};
inline const testing::Environment* const open_gpu_first = testing::AddGlobalTestEnvironment(new OpenGpuFirst);

}  // namespace muslin
