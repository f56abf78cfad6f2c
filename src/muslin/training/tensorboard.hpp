#pragma once

#include <filesystem>
#include <fstream>

namespace muslin {

// A TensorBoard event file. Each event is on disk once its call returns.
class TensorBoardLog {
 public:
  // TensorBoard drops what earlier files in the folder hold from `first_step` on, as after a killed run.
  TensorBoardLog(const std::filesystem::path& folder, int first_step);

  void add_number(const std::string& tag, int step, double value);
  void add_picture(const std::string& tag, int step, const std::string& png);

 private:
  void add_event(int step, const std::string& fields);

  std::filesystem::path path_;
  std::ofstream file_;
};

}  // namespace muslin
