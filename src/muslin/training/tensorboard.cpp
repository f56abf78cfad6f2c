#include "muslin/training/tensorboard.hpp"

#include <bit>
#include <chrono>

#include "muslin/mesh/error.hpp"

// The field numbers are those of TensorBoard's event.proto and summary.proto.
namespace muslin {
namespace {

template <class Value>
std::string bytes_of(Value value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

std::string varint(uint64_t value) {
  std::string bytes;
  for (; value >= 0x80; value >>= 7) bytes += static_cast<char>(value | 0x80);
  return bytes + static_cast<char>(value);
}

std::string field(int number, int value) { return varint(number << 3) + varint(value); }
std::string field(int number, double value) { return varint(number << 3 | 1) + bytes_of(value); }
std::string field(int number, float value) { return varint(number << 3 | 5) + bytes_of(value); }
std::string field(int number, const std::string& bytes) {
  return varint(number << 3 | 2) + varint(bytes.size()) + bytes;
}

// With its CRC-32C, masked as a TFRecord's is.
std::string checked(const std::string& bytes) {
  uint32_t crc = ~0U;
  for (const char byte : bytes) {
    crc ^= static_cast<uint8_t>(byte);
    for (int bit = 0; bit < 8; ++bit) crc = (crc >> 1) ^ (0x82F63B78 * (crc & 1));
  }
  return bytes + bytes_of(std::rotr(~crc, 15) + 0xA282EAD8);
}

double seconds_now() {
  return std::chrono::duration<double>(std::chrono::system_clock::now().time_since_epoch()).count();
}

std::string summary(const std::string& tag, const std::string& value) {
  return field(5, field(1, field(1, tag) + value));
}

}  // namespace

TensorBoardLog::TensorBoardLog(const std::filesystem::path& folder, int first_step)
    : path_(folder / fmt::format("events.out.tfevents.{:.6f}", seconds_now())) {
  std::filesystem::create_directories(folder);
  file_.open(path_, std::ios::binary);
  add_event(0, field(3, std::string("brain.Event:2")));
  add_event(first_step, field(7, field(1, 1)));  // the session starts
}

void TensorBoardLog::add_number(const std::string& tag, int step, double value) {
  add_event(step, summary(tag, field(2, static_cast<float>(value))));
}

void TensorBoardLog::add_picture(const std::string& tag, int step, const std::string& png) {
  add_event(step, summary(tag, field(4, field(4, png))));
}

void TensorBoardLog::add_event(int step, const std::string& fields) {
  const std::string event = field(1, seconds_now()) + field(2, step) + fields;
  file_ << checked(bytes_of(uint64_t{event.size()})) << checked(event) << std::flush;
  if (!file_) throw Error("{}: cannot be written", path_.string());
}

}  // namespace muslin
