#include "muslin/preview/viewer.hpp"

#include "muslin/io/json_file.hpp"
#include "muslin/mesh/embedded.hpp"
#include "muslin/mesh/error.hpp"
#include "muslin/preview/view.hpp"

MUSLIN_EMBED(muslin_viewer_page, MUSLIN_VIEWER "/viewer.html")
MUSLIN_EMBED(muslin_viewer_script, MUSLIN_VIEWER "/viewer.js")
MUSLIN_EMBED(muslin_three, MUSLIN_THREE "/three.min.js")
MUSLIN_EMBED(muslin_orbit, MUSLIN_THREE "/examples/js/controls/OrbitControls.js")

namespace muslin {
namespace {

constexpr double kMostBytes = 350e6;  // as base64, about the longest string that a browser holds

std::string base64(std::string_view bytes) {
  constexpr std::string_view kDigits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string text((bytes.size() + 2) / 3 * 4, '=');
  const auto encode = [&](size_t first, size_t count) {
    uint32_t bits = 0;
    for (size_t j = 0; j < count; ++j) bits |= uint32_t{static_cast<uint8_t>(bytes[first + j])} << (16 - 8 * j);
    for (size_t j = 0; j <= count; ++j) text[first / 3 * 4 + j] = kDigits[bits >> (18 - 6 * j) & 63];
  };
  const size_t whole = bytes.size() / 3 * 3;
  for (size_t first = 0; first < whole; first += 3) encode(first, 3);
  if (whole < bytes.size()) encode(whole, bytes.size() - whole);
  return text;
}

// A line for each frame, apart from the JSON, so that neither we nor the browser need hold or scan it as that.
void write_track(OutputFile& file, std::string_view name, const Track& frames) {
  file.write(fmt::format(R"(<script class="{}" type="text/plain">)", name));
  for (size_t frame = 0; frame < frames.size(); ++frame) {
    if (frame > 0) file.write("\n");
    file.write(base64(raw_bytes(frames[frame])));
  }
  file.write("</script>\n");
}

double bytes_of(const Trajectory& run, size_t cloth_frames, size_t most_poses) {
  const size_t poses = std::min(most_poses, run.collider.size());
  return static_cast<double>(sizeof(Eigen::Vector3f) *
                             (cloth_frames * run.cloth.vertices() + poses * run.collider.vertices()));
}

nlohmann::json page_data(const std::string& title, const Trajectory& run, const Trajectory* truth) {
  const Eigen::AlignedBox3d subject = bounds(subject_of(run));
  nlohmann::json data{{"title", title},
                      {"dt", run.dt},
                      {"centre", {subject.center().x(), subject.center().y(), subject.center().z()}},
                      {"size", subject.diagonal().norm()},
                      {"rest", base64(raw_bytes(to_frame(run.rest.vertices)))},
                      {"faces", base64(raw_bytes(run.rest.triangles))}};
  for (const Trajectory* shown : {&run, truth}) {
    if (shown == nullptr) continue;
    if (shown->cloth.vertices() != run.cloth.vertices())
      throw Error("the ground truth has {} vertices, and the run has {}", shown->cloth.vertices(),
                  run.cloth.vertices());
    data["colliderFaces"].push_back(base64(raw_bytes(shown->collider_triangles)));
  }
  return data;
}

}  // namespace

void check_viewer_size(const std::filesystem::path& path, const Trajectory& scene, size_t frames,
                       const Trajectory* truth) {
  const double beside = truth == nullptr ? 0 : bytes_of(*truth, std::min(frames, truth->cloth.size()), frames);
  if (bytes_of(scene, frames, frames) + beside > kMostBytes)
    throw Error("{}: a page holds at most 350 MB of positions; write a .usda, or fewer frames", path.string());
}

void write_viewer(const std::filesystem::path& path, const Trajectory& run, const Trajectory* truth) {
  check_viewer_size(path, run, run.cloth.size(), truth);
  const std::string json = json_text(blaming(path, [&] { return page_data(path.stem(), run, truth); }));
  OutputFile file(path);
  file.write(muslin_viewer_page());
  for (const Trajectory* shown : {&run, truth}) {
    if (shown == nullptr) continue;
    write_track(file, "cloth", shown->cloth.slice(0, run.cloth.size()));
    write_track(file, "collider", shown->collider.slice(0, run.cloth.size()));
  }
  file.write(R"(<script id="data" type="application/json">)");
  // With no "<" in it, no name can end the element.
  for (size_t from = 0; from < json.size();) {
    const size_t bracket = std::min(json.find('<', from), json.size());
    file.write(std::string_view(json).substr(from, bracket - from));
    if (bracket < json.size()) file.write("\\u003c");
    from = bracket + 1;
  }
  for (const std::string_view script : {muslin_three(), muslin_orbit(), muslin_viewer_script()}) {
    file.write("</script>\n<script>");
    file.write(script);
  }
  file.write("</script>\n");
  file.commit();
}

}  // namespace muslin
