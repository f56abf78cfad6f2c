#include <fmt/compile.h>

#include <array>
#include <charconv>
#include <deque>
#include <exception>

#include "muslin/io/file.hpp"
#include "muslin/io/obj.hpp"
#include "muslin/mesh/error.hpp"

namespace muslin {
namespace {

namespace fs = std::filesystem;

// Tells the frames that we wrote from a user's own files of the same name.
constexpr std::string_view kFrameMark = "# A frame of a Muslin sequence\n";

// Each number is the shortest that reads back as the same float or double.
template <class Point>
std::string vertex_lines(const std::vector<Point>& points) {
  fmt::memory_buffer text;
  for (const Point& p : points) fmt::format_to(fmt::appender(text), FMT_COMPILE("v {} {} {}\n"), p.x(), p.y(), p.z());
  return fmt::to_string(text);
}

std::string uv_and_face_lines(const Triangles& triangles, const std::vector<Vec2>& uv) {
  fmt::memory_buffer text;
  for (const Vec2& point : uv) fmt::format_to(fmt::appender(text), "vt {} {}\n", point.x(), point.y());
  const char* face = uv.empty() ? "f {0} {1} {2}\n" : "f {0}/{0} {1}/{1} {2}/{2}\n";
  for (const auto& [a, b, c] : triangles) fmt::format_to(fmt::appender(text), fmt::runtime(face), a + 1, b + 1, c + 1);
  return fmt::to_string(text);
}

fs::path frame_path(const fs::path& directory, size_t frame) {
  return directory / fmt::format("frame_{:04}.obj", frame);
}

bool is_our_frame(const fs::path& path) {
  std::string start(kFrameMark.size(), ' ');
  return fs::is_regular_file(path) && std::ifstream(path).read(start.data(), std::ssize(start)) && start == kFrameMark;
}

void remove_frames_from(const fs::path& directory, size_t first) {
  std::error_code error;
  for (const fs::path& path : fs::directory_iterator(directory, error)) {
    const std::string name = path.filename();
    size_t frame = 0;
    std::from_chars(name.data() + (name.find('_') + 1), name.data() + name.size(), frame);
    if (frame < first || path != frame_path(directory, frame) || !is_our_frame(path)) continue;
    fs::remove(path, error);
    if (error) throw Error("{}: cannot remove this frame of an earlier run: {}", path.string(), error.message());
  }
}

}  // namespace

void write_obj(const fs::path& path, const Mesh& mesh) {
  write_file(path, vertex_lines(mesh.vertices) + uv_and_face_lines(mesh.triangles, mesh.uv));
}

void write_obj_sequence(const fs::path& directory, const Triangles& triangles, const std::vector<Vec2>& uv,
                        std::span<const Frame> frames) {
  std::deque<StagedOutput> outputs;
  for (size_t frame = 0; frame < frames.size(); ++frame) outputs.emplace_back(frame_path(directory, frame));

  const std::string topology = uv_and_face_lines(triangles, uv);
  std::vector<std::exception_ptr> failures(frames.size());  // an exception may not leave a parallel loop
#pragma omp parallel for schedule(dynamic)
  for (size_t frame = 0; frame < frames.size(); ++frame) {
    try {
      const std::string vertices = vertex_lines(frames[frame]);
      write_pieces(outputs[frame], std::array<std::string_view, 3>{kFrameMark, vertices, topology});
    } catch (...) {
      failures[frame] = std::current_exception();
    }
  }
  for (const std::exception_ptr& failure : failures) {
    if (failure) std::rethrow_exception(failure);
  }

  for (StagedOutput& output : outputs) output.commit();
  remove_frames_from(directory, frames.size());
}

}  // namespace muslin
