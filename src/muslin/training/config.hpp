#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <vector>

#include "muslin/network/config.hpp"
#include "muslin/network/options.hpp"

// docs/training.md says what each setting means.
namespace muslin {

// How the correction head's samples are made: the model is rolled out, and the solver labels states that it reaches.
struct LabelSettings {
  int rollouts = 40;        // in a round
  int rollout_frames = 60;  // the longest, from a recorded state; twice that from a scene's start
  int solved = 6;           // solver steps for each rollout; these cost the most
  int recorded = 12;        // taken free from the frames of a recorded run, for each rollout
  double subdivided = 0;    // the share of rollouts that are on a fine cloth; each costs as much as ten others
  int remembered_rounds = 30;
};

// What the positions head is scored by, beside its distance from the truth.
struct LossSettings {
  double contact_weight = 100, last_contact_weight = 1e4;
  int contact_ramp_from = 30'000, contact_ramp_to = 150'000;  // steps
  double contact_margin = 1e-3, contact_depth = 0.01;         // m
  double ccd_weight = 100;
  int ccd_from = 160'000;  // the step that begins the second stage
  double ccd_epsilon = 0.01;
  bool ccd_self = true, ccd_collider = true;
};

// How the positions head's samples are cut from recorded runs.
struct WindowSettings {
  int longest_rollout = 5;     // calls of the network, each fed the last one's prediction
  int rollout_ramp = 180'000;  // steps to reach that from 1
  double noise = 0;            // m, on the given frames
  bool rotate = false;         // about the vertical
  double shift = 0;            // m, the most along each axis
  int readers = 2;             // threads that read ahead
};

struct TrainingConfig {
  // Reads a TOML file, then `key=value` overrides such as network.width=48. Paths in the file are relative to it.
  static TrainingConfig load(const std::filesystem::path& path, std::span<const std::string> overrides = {});

  // The stated settings over the preset of their head.
  NetworkConfig network() const { return NetworkConfig::from_json(stated_network); }

  double learning_rate_at(int step) const;

  std::vector<std::filesystem::path> data;
  std::filesystem::path split, out;
  std::string start_from;       // a model file, or hf:OWNER/REPO/FILE
  std::optional<double> carry;  // of the correction head; by default, that of the model that it starts from
  int seed = 0;

  int steps = 30'000;
  int round_steps = 1000;  // between checkpoints
  int batch = 8;           // in each process
  bool muon = true;        // for the hidden matrices; the rest always take AdamW
  double learning_rate = 3e-3, last_learning_rate = 0;
  int warm_up_steps = 100;
  double weight_decay = 0.02;
  double longest_gradient = 1;
  std::optional<bool> mixed_precision;  // by default, on a GPU
  int validation_runs = 3, validation_frames = 60;

  LabelSettings labels;
  LossSettings loss;
  WindowSettings windows;
  std::string stated_network = R"({"head": "correction"})";  // JSON
  Device device = Device::cpu;  // for the gradient steps; rollouts and the solver stay on the CPU
};

}  // namespace muslin
