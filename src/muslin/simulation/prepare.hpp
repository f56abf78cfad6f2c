#pragma once

#include "muslin/collision/untangle/untangle.hpp"
#include "muslin/mesh/limits.hpp"
#include "muslin/mesh/trajectory.hpp"

// What turns a scene as people have it into one that the engines can step.
namespace muslin {

constexpr int kUsualFrames = 240;

// Whether its frames are `kFrameTime` apart.
bool has_frame_rate(const Trajectory& scene);

// How many frames of `kFrameTime` the scene's cloth, collider and pins have recorded.
size_t recorded_frames(const Trajectory& scene);

// How long a run of it is unless told otherwise: as those, or kUsualFrames if nothing moves.
size_t usual_frames(const Trajectory& scene);

// The first `frames` of them, interpolated linearly.
Trajectory resampled(Trajectory scene, size_t frames);

// Throws if the cloth has too many vertices, or lies so far from the origin that float32 is too coarse for it.
void require_within_limits(const Trajectory& scene);

// Makes these the first frame's cloth and collider. If the collider has yielded there, its poses become its targets.
void start_from(Trajectory& scene, std::span<const Vec3> x);

// Untangles the first frame in place.
UntangleReport free_start(Trajectory& scene);

// Gives every pin its targets: a fixed pin stays where it starts, and an attached one keeps its place over the nearest
// face of the collider.
void aim_pins(Trajectory& scene);

}  // namespace muslin
