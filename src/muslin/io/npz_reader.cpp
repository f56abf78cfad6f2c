#include <zip.h>

#include <Eigen/Core>
#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <limits>
#include <utility>

#include "muslin/io/file.hpp"
#include "muslin/io/npy_header.hpp"
#include "muslin/io/npz.hpp"
#include "muslin/mesh/limits.hpp"

namespace muslin {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr uint64_t kBestDeflateRatio = 1032;  // two bits for 258 bytes
constexpr uint32_t kLargestHeader = 65535;    // bytes; only record types need more
constexpr size_t kChunkValues = 1 << 15;      // converted at a time, so that an array is held only once

// One array of an archive, opened at its first value, with its sizes checked.
class ArrayStream {
 public:
  ArrayStream(zip_t* archive, const std::filesystem::path& path, const std::string& name)
      : where_(fmt::format("{}: array '{}'", path.string(), name)) {
    zip_stat_t entry;
    if (zip_stat(archive, (name + ".npy").c_str(), 0, &entry) != 0) throw Error("{} is missing", where_);
    const uint64_t ratio = entry.comp_method == ZIP_CM_STORE ? 1 : kBestDeflateRatio;
    if (entry.comp_size > std::filesystem::file_size(path) || entry.size > entry.comp_size * ratio) {
      throw Error("{} claims {} bytes, more than the archive can hold", where_, entry.size);
    }
    file_.reset(zip_fopen_index(archive, entry.index, 0));
    if (!file_) throw Error("{} cannot be read: {}", where_, zip_strerror(archive));
    remaining_ = entry.size;
    is_stored_ = entry.comp_method == ZIP_CM_STORE;
    read_header();
  }

  const std::string& where() const { return where_; }
  const NpyHeader& header() const { return header_; }
  size_t count() const { return count_; }

  void check_limit(size_t count, size_t item_size, int64_t most_bytes) const {
    if (count > most_bytes / item_size) {
      throw Error("{} has shape {}, over the limit of {} GiB for one array", where_, shape_text(header_.shape),
                  most_bytes >> 30);
    }
  }

  int64_t row_count() const { return header_.shape.empty() ? 1 : header_.shape[0]; }
  int64_t row_size() const { return static_cast<int64_t>(count_) / std::max<int64_t>(1, row_count()); }

  void read(void* into, size_t size) {
    if (size > remaining_ || std::cmp_not_equal(read_some(into, size), size)) throw Error("{} is truncated", where_);
    remaining_ -= size;
  }

  void skip(size_t values) {
    size_t skipped = values * header_.item_size;
    if (is_stored_ && skipped > 0 && zip_fseek(file_.get(), static_cast<int64_t>(skipped), SEEK_CUR) == 0) {
      remaining_ -= std::exchange(skipped, 0);
    }
    for (std::vector<char> chunk; skipped > 0; skipped -= chunk.size()) {
      chunk.resize(std::min(kChunkValues, skipped));
      read(chunk.data(), chunk.size());
    }
  }

  // libzip compares the checksum only when a read meets the end.
  void finish() {
    char extra = 0;
    if (remaining_ == 0 && read_some(&extra, 1) != 0) throw Error("{} is longer than the archive says", where_);
  }

 private:
  int64_t read_some(void* into, size_t size) {
    const int64_t got = zip_fread(file_.get(), into, size);
    if (zip_error_code_zip(zip_file_get_error(file_.get())) != ZIP_ER_OK) {
      throw Error("{} is damaged: {}", where_, zip_file_strerror(file_.get()));
    }
    return got;
  }

  void read_header() {
    std::array<char, kNpyMagic.size() + 2> start{};
    read(start.data(), start.size());
    const char major_version = start[kNpyMagic.size()];
    uint32_t length = 0;
    read(&length, major_version == 1 ? 2 : 4);
    if (!raw_bytes(start).starts_with(kNpyMagic) || length > kLargestHeader) {
      throw Error("{} is not in NumPy's format", where_);
    }
    std::string dict(length, ' ');
    read(dict.data(), length);
    header_ = parse_npy_header(dict, where_);

    count_ = element_count(header_.shape).value_or(std::numeric_limits<int64_t>::max());
    check_limit(count_, header_.item_size, kLargestTrackBytes);
    if (count_ * header_.item_size != remaining_) {
      throw Error("{} has shape {}, which takes {} bytes, but holds {}", where_, shape_text(header_.shape),
                  count_ * header_.item_size, remaining_);
    }
  }

  std::string where_;
  std::unique_ptr<zip_file_t, int (*)(zip_file_t*)> file_{nullptr, zip_fclose};
  uint64_t remaining_ = 0;
  bool is_stored_ = false;
  NpyHeader header_;
  size_t count_ = 0;
};

template <class T, class Stored>
T convert(Stored value, const std::string& where) {
  if constexpr (std::is_same_v<Stored, Eigen::half>) {
    return convert<T>(static_cast<float>(value), where);
  } else {
    using Limits = std::numeric_limits<T>;
    bool fits = true;
    if constexpr (std::is_integral_v<T> && std::is_integral_v<Stored>) {
      fits = std::in_range<T>(value);
    } else if constexpr (std::is_integral_v<T>) {
      fits = value == std::trunc(value) && value >= Limits::min() && value < std::ldexp(1.0, Limits::digits);
    }
    if (!fits) throw Error("{} holds {}, not a whole number from {} to {}", where, value, Limits::min(), Limits::max());
    return static_cast<T>(value);
  }
}

template <class T, class Stored>
std::vector<T> read_stored(ArrayStream& stream, size_t count) {
  stream.check_limit(count, sizeof(T), kLargestHeldBytes);
  std::vector<T> values(count);
  std::vector<Stored> chunk;
  for (size_t done = 0; done < values.size(); done += chunk.size()) {
    chunk.resize(std::min(kChunkValues, values.size() - done));
    stream.read(chunk.data(), chunk.size() * sizeof(Stored));
    if (stream.header().big_endian) {
      for (Stored& value : chunk) std::ranges::reverse(std::as_writable_bytes(std::span(&value, 1)));
    }
    for (size_t i = 0; i < chunk.size(); ++i) values[done + i] = convert<T>(chunk[i], stream.where());
  }
  return values;
}

template <class T, class Of8, class Of16, class Of32, class Of64>
std::vector<T> read_by_width(ArrayStream& stream, size_t count) {
  const int size = stream.header().item_size;
  if (size == 1) return read_stored<T, Of8>(stream, count);
  if (size == 2) return read_stored<T, Of16>(stream, count);
  return size == 4 ? read_stored<T, Of32>(stream, count) : read_stored<T, Of64>(stream, count);
}

template <class T>
std::vector<T> read_next(ArrayStream& stream, size_t count) {
  const char kind = stream.header().kind;
  if (kind == 'i') return read_by_width<T, int8_t, int16_t, int32_t, int64_t>(stream, count);
  if (kind == 'f')
    return read_by_width<T, uint8_t, Eigen::half, float, double>(stream, count);  // no float has one byte
  return read_by_width<T, uint8_t, uint16_t, uint32_t, uint64_t>(stream, count);
}

template <class T>
std::vector<T> to_row_major(const std::vector<T>& column_major, const Shape& shape) {
  std::vector<T> values(column_major.size());
  for (int64_t from = 0; from < std::ssize(values); ++from) {
    int64_t to = 0;
    int64_t rest = from;
    for (const int64_t size : shape) {
      to = to * size + rest % size;
      rest /= size;
    }
    values[to] = column_major[from];
  }
  return values;
}

zip_t* open_archive(const std::filesystem::path& path) {
  open_input(path);  // for its plainer errors
  int code = ZIP_ER_OK;
  zip_t* archive = zip_open(path.c_str(), ZIP_RDONLY, &code);
  if (archive != nullptr) return archive;
  zip_error_t error;
  zip_error_init_with_code(&error, code);
  const std::string cause = zip_error_strerror(&error);
  zip_error_fini(&error);
  throw Error("{}: not an .npz archive, or a truncated one ({})", path.string(), cause);
}

}  // namespace

NpzReader::NpzReader(const std::filesystem::path& path) : path_(path), archive_(open_archive(path), zip_discard) {}

std::vector<std::string> NpzReader::names() const {
  std::vector<std::string> found;
  for (int64_t index = 0; index < zip_get_num_entries(archive_.get(), 0); ++index) {
    const char* name = zip_get_name(archive_.get(), index, 0);
    if (name == nullptr) throw Error("{}: damaged: {}", path_.string(), zip_strerror(archive_.get()));
    const std::string_view entry = name;
    if (entry.ends_with(".npy")) found.emplace_back(entry.substr(0, entry.rfind('.')));
  }
  return found;
}

bool NpzReader::has(const std::string& name) const {
  return zip_name_locate(archive_.get(), (name + ".npy").c_str(), 0) >= 0;
}

Shape NpzReader::shape(const std::string& name) const {
  return ArrayStream(archive_.get(), path_, name).header().shape;
}

template <class T>
std::vector<T> NpzReader::read(const std::string& name) const {
  ArrayStream stream(archive_.get(), path_, name);
  std::vector<T> values = read_next<T>(stream, stream.count());
  stream.finish();
  if (stream.header().fortran_order) values = to_row_major(values, stream.header().shape);
  return values;
}

void NpzReader::visit_rows(const std::string& name, Rows rows, const RowVisitor& visit) const {
  ArrayStream stream(archive_.get(), path_, name);
  rows = rows.within(stream.row_count());
  const int64_t size = stream.row_size();
  if (stream.header().fortran_order) {
    const std::vector<float> values = read<float>(name);
    for (int64_t row = 0; row < rows.count; ++row) visit(std::span(values).subspan((rows.first + row) * size, size));
    return;
  }
  stream.skip(rows.first * size);
  for (int64_t row = 0; row < rows.count; ++row) visit(read_next<float>(stream, size));
  stream.finish();
}

template std::vector<float> NpzReader::read(const std::string&) const;
template std::vector<double> NpzReader::read(const std::string&) const;
template std::vector<int32_t> NpzReader::read(const std::string&) const;
template std::vector<int64_t> NpzReader::read(const std::string&) const;
template std::vector<uint8_t> NpzReader::read(const std::string&) const;

}  // namespace muslin
