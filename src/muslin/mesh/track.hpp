#pragma once

#include <functional>
#include <initializer_list>
#include <memory>

#include "muslin/mesh/mesh.hpp"

namespace muslin {

// Positions at one instant, in the precision that files hold.
using Frame = std::vector<Eigen::Vector3f>;

Frame to_frame(std::span<const Vec3> points);
Points to_points(const Frame& frame);

void transform(Frame& frame, const Eigen::Affine3d& by);
Frame difference(Frame later, const Frame& earlier);

// A mesh's frames, in memory that does not grow with their number: past kBytesInMemory they go to a temporary file.
// Copies and slices share their frames, and a frame that repeats the one before is stored once. Threads may read at
// once.
class Track {
 public:
  static constexpr size_t kBytesInMemory = 64 << 20;

  Track() = default;
  Track(std::initializer_list<Frame> frames);

  size_t size() const { return frames_.size(); }
  bool empty() const { return frames_.empty(); }
  size_t vertices() const { return empty() ? 0 : first_.size(); }

  // Only this one is at hand. The others are copies, which are const lest a change to one pass for a change to it.
  const Frame& front() const { return first_; }
  const Frame operator[](size_t frame) const;
  const Frame back() const { return (*this)[size() - 1]; }

  // The last frame holds.
  const Frame held_at(size_t frame) const { return (*this)[std::min(frame, size() - 1)]; }
  Track slice(size_t first, size_t count) const;

  // Without the repeats of its last frame.
  Track trimmed() const;

  void push_back(Frame frame);
  void set_front(Frame frame);

  // Cuts it short, or repeats its last frame.
  void resize(size_t count);

  // change(frame, its number)
  void change_each(const std::function<void(Frame&, size_t)>& change);

  bool operator==(const Track& other) const;

 private:
  class Spool;
  struct Stored;

  Frame first_;
  std::vector<std::shared_ptr<const Stored>> frames_;
  size_t bytes_in_memory_ = 0;
  std::shared_ptr<Spool> spool_;
};

}  // namespace muslin
