#include <fmt/compile.h>

#include <array>
#include <charconv>

#include "muslin/io/file.hpp"
#include "muslin/io/obj.hpp"
#include "muslin/mesh/error.hpp"
#include "muslin/mesh/parallel.hpp"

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

std::string uv_and_face_lines(const Triangles& triangles, const UvMap& uv) {
  fmt::memory_buffer text;
  for (const Vec2& point : uv.points) fmt::format_to(fmt::appender(text), "vt {} {}\n", point.x(), point.y());
  const char* line = uv.points.empty() ? "f {0} {1} {2}\n" : "f {0}/{3} {1}/{4} {2}/{5}\n";
  for (size_t face = 0; face < triangles.size(); ++face) {
    const auto [a, b, c] = triangles[face];
    const auto [s, t, u] = uv.points.empty() ? Triangle() : uv.triangles[face];
    fmt::format_to(fmt::appender(text), fmt::runtime(line), a + 1, b + 1, c + 1, s + 1, t + 1, u + 1);
  }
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
  write_file(path, vertex_lines(mesh.vertices) + uv_and_face_lines(mesh.triangles, {mesh.uv, mesh.triangles}));
}

void write_obj_sequence(const fs::path& directory, const Triangles& triangles, const UvMap& uv, size_t frames,
                        const std::function<Frame(size_t)>& frame_at) {
  const std::string topology = uv_and_face_lines(triangles, uv);
  std::vector<std::optional<OutputFile>> files(frames);
  parallel_jobs(frames, [&](size_t frame) {
    OutputFile& file = files[frame].emplace(frame_path(directory, frame));
    file.write(kFrameMark);
    file.write(vertex_lines(frame_at(frame)));
    file.write(topology);
    file.close();
  });
  for (std::optional<OutputFile>& file : files) file->commit();
  remove_frames_from(directory, frames);
}

}  // namespace muslin
