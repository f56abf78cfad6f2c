#pragma once

#include <filesystem>

#include "muslin/mesh/trajectory.hpp"

// Every way to write a run, picked by the path's extension.
namespace muslin {

// Throws unless the path names a format and can be written. Creates nothing.
void check_run_output(const std::filesystem::path& path);

// Whether the format sets a recorded run beside ours.
bool shows_truth(const std::filesystem::path& path);

// Throws if the format might not hold a run of so many frames from the scene.
void check_run_size(const std::filesystem::path& path, Trajectory scene, size_t frames, const Trajectory* truth);

// `truth` is the recorded run, for the formats that set one beside ours.
void write_run(const std::filesystem::path& path, const Trajectory& run, const Trajectory* truth = nullptr);

}  // namespace muslin
