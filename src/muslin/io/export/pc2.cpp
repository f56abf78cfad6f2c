#include "muslin/io/export/export.hpp"
#include "muslin/io/file.hpp"

namespace muslin {

void write_pc2(const std::filesystem::path& path, const Trajectory& run) {
  const Exported cloth = Exported::cloth_of(run);
  struct {
    char signature[12] = "POINTCACHE2";
    int32_t version = 1, points;
    float first_frame = 0, frames_per_sample = 1;
    int32_t samples;
  } header[1];
  header[0].points = static_cast<int32_t>(cloth.topology.sources.size());
  header[0].samples = static_cast<int32_t>(cloth.frames.size());
  OutputFile file(path);
  file.write(raw_bytes(header));
  for (size_t frame = 0; frame < cloth.frames.size(); ++frame) file.write(raw_bytes(cloth.at(frame)));
  file.commit();
}

}  // namespace muslin
