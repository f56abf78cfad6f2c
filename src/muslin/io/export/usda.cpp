#include <fmt/compile.h>
#include <fmt/ranges.h>

#include "muslin/io/export/export.hpp"
#include "muslin/io/file.hpp"
#include "muslin/mesh/parallel.hpp"

namespace muslin {
namespace {

constexpr size_t kFramesAtOnce = 32;

// Each number is the shortest that reads back as the same float.
std::string points_text(const Frame& points) {
  fmt::memory_buffer text;
  for (const Eigen::Vector3f& p : points)
    fmt::format_to(fmt::appender(text), FMT_COMPILE("({}, {}, {}),"), p.x(), p.y(), p.z());
  return fmt::format("[{}]", std::string_view(text.data(), text.size() - 1));
}

std::string corners_text(const Triangles& triangles) {
  return fmt::format("[{}]", fmt::join(std::span(triangles[0].data(), 3 * triangles.size()), ", "));
}

void write_mesh(OutputFile& file, const Exported& mesh) {
  const auto& [sources, triangles, uv] = mesh.topology;
  Eigen::AlignedBox3f extent;
  for (size_t frame = 0; frame < mesh.frames.size(); ++frame) {
    for (const Eigen::Vector3f& point : mesh.frames[frame]) extent.extend(point);
  }
  file.write(fmt::format(R"(    def Mesh "{}"
    {{
        uniform bool doubleSided = 1
        uniform token subdivisionScheme = "none"
        float3[] extent = {}
        int[] faceVertexCounts = [{}]
        int[] faceVertexIndices = {}
        point3f[] points = {}
)",
                         mesh.name, points_text({extent.min(), extent.max()}),
                         fmt::join(std::vector(triangles.size(), 3), ", "), corners_text(triangles),
                         points_text(mesh.at(0))));
  if (!uv.triangles.empty()) {
    std::vector<std::string> points;
    for (const Vec2& point : uv.points) points.push_back(fmt::format("({}, {})", point.x(), point.y()));
    file.write(fmt::format(R"(        texCoord2f[] primvars:st = [{}] (interpolation = "faceVarying")
        int[] primvars:st:indices = {}
)",
                           fmt::join(points, ", "), corners_text(uv.triangles)));
  }
  if (mesh.frames.size() > 1) {
    file.write("        point3f[] points.timeSamples = {\n");
    for (size_t first = 0; first < mesh.frames.size(); first += kFramesAtOnce) {
      std::vector<std::string> lines(std::min(kFramesAtOnce, mesh.frames.size() - first));
      parallel_jobs(lines.size(), [&](size_t i) {
        lines[i] = fmt::format("            {}: {},\n", first + i, points_text(mesh.at(first + i)));
      });
      for (const std::string& line : lines) file.write(line);
    }
    file.write("        }\n");
  }
  file.write("    }\n");
}

}  // namespace

void write_usda(const std::filesystem::path& path, const Trajectory& run) {
  OutputFile file(path);
  file.write(fmt::format(R"(#usda 1.0
(
    defaultPrim = "muslin"
    metersPerUnit = 1
    upAxis = "Y"
    startTimeCode = 0
    endTimeCode = {0}
    timeCodesPerSecond = {1:.9g}
    framesPerSecond = {1:.9g}
)

def Xform "muslin"
{{
)",
                         run.cloth.size() - 1, 1 / run.dt));
  for (const Exported& mesh : Exported::all_of(run)) write_mesh(file, mesh);
  file.write("}\n");
  file.commit();
}

}  // namespace muslin
