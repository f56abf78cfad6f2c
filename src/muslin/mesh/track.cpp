#include "muslin/mesh/track.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <atomic>
#include <cstring>
#include <filesystem>

#include "muslin/mesh/error.hpp"

namespace muslin {
namespace {

size_t bytes_of(const Frame& frame) { return frame.size() * sizeof(Eigen::Vector3f); }

// Unlike ==, this tells the two zeros apart.
bool same_bits(const Frame& a, const Frame& b) {
  return a.size() == b.size() && (a.empty() || std::memcmp(a.data(), b.data(), bytes_of(a)) == 0);
}

}  // namespace

Frame to_frame(std::span<const Vec3> points) {
  Frame frame(points.size());
  std::transform(points.begin(), points.end(), frame.begin(), [](const Vec3& p) { return p.cast<float>(); });
  return frame;
}

Points to_points(const Frame& frame) {
  Points points(frame.size());
  std::transform(frame.begin(), frame.end(), points.begin(), [](const auto& p) { return p.template cast<double>(); });
  return points;
}

void transform(Frame& frame, const Eigen::Affine3d& by) {
  if (by.matrix().isIdentity(0)) return;  // keeps the signs of zeros
  for (Eigen::Vector3f& point : frame) point = (by * point.cast<double>()).cast<float>();
}

Frame difference(Frame later, const Frame& earlier) {
  for (size_t v = 0; v < later.size(); ++v) later[v] -= earlier[v];
  return later;
}

// A file with no name, which the system removes however the process ends.
class Track::Spool {
 public:
  Spool() {
    std::error_code error;
    folder_ = std::filesystem::temp_directory_path(error);
    if (error) throw Error("a long run needs a folder for temporary files, and TMPDIR names none: {}", error.message());
    std::string name = folder_ / "muslin-XXXXXX";
    descriptor_ = mkostemp(name.data(), O_CLOEXEC);
    if (descriptor_ < 0) fail();
    unlink(name.c_str());
  }
  Spool(const Spool&) = delete;
  Spool& operator=(const Spool&) = delete;
  ~Spool() { close(descriptor_); }

  // Returns where it lies.
  size_t write(const Frame& frame) {
    const size_t place = end_.fetch_add(bytes_of(frame));
    transfer(pwrite, reinterpret_cast<const char*>(frame.data()), bytes_of(frame), place);
    return place;
  }

  void read(size_t place, Frame& frame) const {
    transfer(pread, reinterpret_cast<char*>(frame.data()), bytes_of(frame), place);
  }

 private:
  void transfer(const auto& call, auto* bytes, size_t size, size_t place) const {
    for (size_t done = 0; done < size;) {
      const ssize_t more = call(descriptor_, bytes + done, size - done, static_cast<off_t>(place + done));
      if (more <= 0) fail();
      done += more;
    }
  }

  [[noreturn]] void fail() const {
    throw Error("cannot keep a long run's frames in {}: {}; set TMPDIR to a folder with room", folder_.string(),
                std::generic_category().message(errno));
  }

  std::filesystem::path folder_;
  int descriptor_;
  std::atomic<size_t> end_ = 0;
};

struct Track::Stored {
  Frame points;  // unless it is spooled
  std::shared_ptr<const Spool> spool{};
  size_t place = 0, vertices = 0;
};

Track::Track(std::initializer_list<Frame> frames) {
  for (const Frame& frame : frames) push_back(frame);
}

const Frame Track::operator[](size_t frame) const {
  const Stored& stored = *frames_.at(frame);
  if (!stored.spool) return stored.points;
  Frame points(stored.vertices);
  stored.spool->read(stored.place, points);
  return points;
}

Track Track::slice(size_t first, size_t count) const {
  Track part;
  if (empty() || count == 0) return part;
  const auto rest = std::span(frames_).subspan(std::min(first, size() - 1));
  const auto wanted = rest.first(std::min(count, rest.size()));
  part.frames_.assign(wanted.begin(), wanted.end());
  part.first_ = held_at(first);
  return part;
}

Track Track::trimmed() const {
  size_t count = size();
  while (count > 1 && frames_[count - 1] == frames_[count - 2]) --count;
  return slice(0, count);
}

void Track::push_back(Frame frame) {
  if (empty()) first_ = frame;
  if (!empty() && (frames_.back()->spool ? same_bits(frame, back()) : same_bits(frame, frames_.back()->points)))
    return resize(size() + 1);
  if (empty() || bytes_in_memory_ + bytes_of(frame) <= kBytesInMemory) {
    bytes_in_memory_ += bytes_of(frame);
    return frames_.push_back(std::make_shared<Stored>(Stored{std::move(frame)}));
  }
  if (!spool_) spool_ = std::make_shared<Spool>();
  frames_.push_back(std::make_shared<Stored>(Stored{{}, spool_, spool_->write(frame), frame.size()}));
}

void Track::set_front(Frame frame) {
  if (same_bits(frame, first_)) return;
  frames_.at(0) = std::make_shared<Stored>(Stored{frame});
  first_ = std::move(frame);
}

void Track::resize(size_t count) {
  if (!empty()) frames_.resize(count, std::shared_ptr(frames_.back()));
}

void Track::change_each(const std::function<void(Frame&, size_t)>& change) {
  Track changed;
  for (size_t number = 0; number < size(); ++number) {
    Frame frame = (*this)[number];
    change(frame, number);
    changed.push_back(std::move(frame));
  }
  *this = std::move(changed);
}

bool Track::operator==(const Track& other) const {
  for (size_t frame = 0; frame < std::min(size(), other.size()); ++frame) {
    if ((*this)[frame] != other[frame]) return false;
  }
  return size() == other.size();
}

}  // namespace muslin
