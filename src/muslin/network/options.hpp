#pragma once

namespace muslin {

enum class Precision {
  float32,
  float16,  // on the GPU only
  int8,     // on the CPU only
};

enum class Device { cpu, cuda };

struct InferenceOptions {
  Precision precision = Precision::float32;
  Device device = Device::cpu;
};

// Throws unless this machine can run that precision on that device.
void check_options(InferenceOptions options);

}  // namespace muslin
