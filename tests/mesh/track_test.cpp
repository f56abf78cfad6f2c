#include "muslin/mesh/track.hpp"

#include <malloc.h>

#include "support/files.hpp"

namespace muslin {
namespace {

constexpr size_t kVertices = 100'000, kFrames = 3 * Track::kBytesInMemory / (sizeof(Eigen::Vector3f) * kVertices);

Frame numbered(size_t number) {
  Frame frame(kVertices, {1, 2, 3});
  frame.back().x() = static_cast<float>(number);
  return frame;
}

size_t bytes_allocated() { return mallinfo2().uordblks + mallinfo2().hblkhd; }

TEST(Track, ALongOneKeepsEveryFrameInBoundedMemory) {
  const size_t before = bytes_allocated();
  Track track;
  for (size_t frame = 0; frame < kFrames; ++frame) track.push_back(numbered(frame));
  EXPECT_LT(bytes_allocated() - before, Track::kBytesInMemory * 5 / 4);

  Track end = track.slice(kFrames - 2, 9);
  track.push_back(numbered(1000));
  end.push_back(numbered(2000));
  for (size_t frame = 0; frame < kFrames; ++frame) ASSERT_EQ(track[frame].back(), numbered(frame).back());
  EXPECT_EQ(track.held_at(5000), numbered(1000));
  track = {};
  EXPECT_EQ(end.front(), numbered(kFrames - 2));
  EXPECT_EQ(end, Track({numbered(kFrames - 2), numbered(kFrames - 1), numbered(2000)}));
}

TEST(Track, ChangingACopyLeavesTheOriginal) {
  const Track original{numbered(1), numbered(1), numbered(2), numbered(2)};
  Track copy = original;
  copy.set_front(numbered(0));
  copy.change_each([](Frame& frame, size_t number) { frame.back().x() += static_cast<float>(number); });
  EXPECT_EQ(copy, Track({numbered(0), numbered(2), numbered(4), numbered(5)}));
  EXPECT_EQ(original.trimmed(), Track({numbered(1), numbered(1), numbered(2)}));
}

}  // namespace
}  // namespace muslin
