#pragma once

#include <cstdint>
#include <string_view>

#include "muslin/mesh/error.hpp"

// Input past these is refused before memory is set aside for it. docs/formats.md lists them.
namespace muslin {

constexpr int kMostFrames = 1'000'000;
constexpr int kMostClothVertices = 2'000'000;  // that are simulated; each takes about 3 kB
constexpr int kMostVertices = 10'000'000;      // of any mesh
constexpr int kMostTriangles = 20'000'000;
constexpr int64_t kLargestTrackBytes = int64_t{64} << 30;  // all the frames of one mesh, which wait on disk
constexpr int64_t kLargestHeldBytes = int64_t{2} << 30;    // a file or an array that is read whole

// The message lacks its subject.
inline void require_at_most(double count, int most, std::string_view things) {
  if (!(count <= most)) throw Error("has {:.0f} {}, over the limit of {}", count, things, most);
}

inline void require_track_fits(double frames, double vertices) {
  require_at_most(frames, kMostFrames, "frames");
  require_at_most(vertices, kMostVertices, "vertices");
  if (3 * sizeof(float) * frames * vertices > kLargestTrackBytes)
    throw Error("has {} frames of {} vertices, over the limit of {} GiB", frames, vertices, kLargestTrackBytes >> 30);
}

}  // namespace muslin
