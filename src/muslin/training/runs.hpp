#pragma once

#include "muslin/io/dataset.hpp"
#include "muslin/io/run_list.hpp"
#include "muslin/mesh/error.hpp"
#include "muslin/training/config.hpp"

namespace muslin {

// A run on disk, read a few frames at a time.
struct StoredRun {
  explicit StoredRun(std::filesystem::path file);

  // At 60 frames a second, whatever the file's rate.
  Trajectory read(Rows wanted = {}) const;

  std::filesystem::path path;
  int64_t frames = 0;
  bool is_at_frame_rate = true;
};

// The runs of a training job. A folder is split by the config's split file, by its own split.json, or else 8:1:1 by
// the seed; a file that is named on its own is trained on.
struct TrainingRuns {
  // Runs that cannot be opened, as in a partial download, are passed over with a notice.
  TrainingRuns(const TrainingConfig& config, const Notice& notice);

  // In the authors' format.
  void write_split(const std::filesystem::path& path) const;

  std::vector<StoredRun> train, val, test;
};

}  // namespace muslin
