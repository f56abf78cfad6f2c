#include <zip.h>

#include <algorithm>
#include <array>
#include <deque>
#include <exception>
#include <tuple>

#include "muslin/io/npy_header.hpp"
#include "muslin/io/npz.hpp"
#include "muslin/io/staged_output.hpp"
#include "muslin/mesh/error.hpp"

namespace muslin {
namespace {

// Noon on 1 January 2000, so that the bytes do not depend on the clock.
constexpr uint16_t kDosTime = 12 << 11;
constexpr uint16_t kDosDate = (20 << 9) | (1 << 5) | 1;

// One array's .npy bytes, made as libzip asks for them.
class ArraySource {
 public:
  explicit ArraySource(const NpzArray& array) : array_(array), preamble_(npy_preamble(array.type, array.shape)) {
    size_ = preamble_.size() + element_count(array.shape).value() * std::stoi(array.type.substr(2));
  }

  // An exception must not unwind through C, so it waits here until libzip has returned.
  static zip_int64_t callback(void* self, void* data, zip_uint64_t length, zip_source_cmd_t command) {
    auto& source = *static_cast<ArraySource*>(self);
    try {
      return source.answer(command, data, length);
    } catch (...) {
      source.failure_ = std::current_exception();
      return -1;
    }
  }

  void rethrow_failure() const {
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  zip_int64_t answer(zip_source_cmd_t command, void* data, zip_uint64_t length) {
    switch (command) {
      case ZIP_SOURCE_SUPPORTS:
        return ZIP_SOURCE_SUPPORTS_READABLE;
      case ZIP_SOURCE_STAT: {
        auto* stat = static_cast<zip_stat_t*>(data);
        stat->size = size_;
        stat->valid |= ZIP_STAT_SIZE;
        return sizeof *stat;
      }
      case ZIP_SOURCE_OPEN:
        piece_ = preamble_;
        next_piece_ = piece_offset_ = sent_ = 0;
        return 0;
      case ZIP_SOURCE_READ:
        return read(static_cast<char*>(data), length);
      case ZIP_SOURCE_ERROR:
        std::ranges::copy(std::array{ZIP_ER_INTERNAL, 0}, static_cast<int*>(data));
        return 2 * sizeof(int);
      default:
        return 0;
    }
  }

  zip_int64_t read(char* into, size_t length) {
    while (piece_offset_ == piece_.size() && next_piece_ < array_.piece_count) {
      piece_ = array_.piece(next_piece_++);
      piece_offset_ = 0;
    }
    const size_t copied = piece_.copy(into, length, piece_offset_);
    piece_offset_ += copied;
    sent_ += copied;
    if (copied == 0 && sent_ != size_) {
      throw Error("the values of array '{}' do not match its shape {}", array_.name, shape_text(array_.shape));
    }
    return static_cast<zip_int64_t>(copied);
  }

  const NpzArray& array_;
  std::string preamble_;
  uint64_t size_ = 0;
  uint64_t sent_ = 0;
  std::string piece_;
  size_t piece_offset_ = 0;
  size_t next_piece_ = 0;
  std::exception_ptr failure_;
};

bool add_entry(zip_t* archive, const std::string& name, ArraySource& bytes) {
  zip_source_t* source = zip_source_function(archive, ArraySource::callback, &bytes);
  const zip_int64_t index = zip_file_add(archive, name.c_str(), source, ZIP_FL_ENC_UTF_8);
  if (index < 0) zip_source_free(source);
  return index >= 0 && zip_set_file_compression(archive, index, ZIP_CM_STORE, 0) == 0 &&
         zip_file_set_dostime(archive, index, kDosTime, kDosDate, 0) == 0;
}

}  // namespace

void write_npz(const std::filesystem::path& path, const std::vector<NpzArray>& arrays) {
  StagedOutput output(path);
  std::deque<ArraySource> sources;  // libzip keeps their addresses, and reads them on closing
  std::unique_ptr<zip_t, void (*)(zip_t*)> archive(zip_open(output.path().c_str(), ZIP_CREATE, nullptr), zip_discard);
  if (!archive) throw Error("{}: cannot create the archive", path.string());

  const auto add = [&](const NpzArray& array) {
    return add_entry(archive.get(), array.name + ".npy", sources.emplace_back(array));
  };
  if (!std::ranges::all_of(arrays, add) || zip_close(archive.get()) != 0) {
    try {
      for (const ArraySource& source : sources) source.rethrow_failure();
    } catch (const Error& error) {
      throw Error("{}: {}", path.string(), error.what());
    }
    throw Error("{}: cannot write: {}", path.string(), zip_strerror(archive.get()));
  }
  std::ignore = archive.release();  // closing freed it
  output.commit();
}

}  // namespace muslin
