#include "muslin/io/npz.hpp"

#include <numeric>

#include "support/files.hpp"

namespace muslin {
namespace {

using namespace std::string_literals;
using testing::ElementsAre;

const std::filesystem::path kFromNumpy = MUSLIN_SOURCE_DIR "/tests/io/data/arrays.npz";

NpzArray bytes_array(const Shape& shape) {
  return {"a", "|u1", shape, 3, [](size_t piece) { return std::string(2 * piece, 'Q'); }};
}

TEST(Npz, ReadsEveryTypeAndOrderAlike) {
  const NpzReader archive(kFromNumpy);
  std::vector<int32_t> counting(24);
  std::ranges::iota(counting, 0);
  int variants = 0;
  for (const std::string& name : archive.names()) {
    if (!name.starts_with("counting")) continue;
    ++variants;
    EXPECT_THAT(archive.shape(name), ElementsAre(2, 3, 4)) << name;
    EXPECT_EQ(archive.read<int32_t>(name), counting) << name;
    EXPECT_EQ(archive.read<double>(name), std::vector<double>(counting.begin(), counting.end())) << name;
    std::vector<int32_t> last_row;
    archive.visit_rows(name, {1, 1}, [&](std::span<const float> row) { last_row.assign(row.begin(), row.end()); });
    EXPECT_EQ(last_row, std::vector(counting.begin() + 12, counting.end())) << name;
  }
  EXPECT_EQ(variants, 24);
  EXPECT_THAT(archive.read<uint8_t>("flags"), ElementsAre(1, 0, 1));
  EXPECT_THAT(archive.read<float>("scalar"), ElementsAre(-0.25));
  EXPECT_THAT(archive.read<int64_t>("wide"), ElementsAre(int64_t{1} << 40));
}

TEST(Npz, ReadsAcrossChunks) {
  const std::vector<int32_t> values = NpzReader(kFromNumpy).read<int32_t>("long");
  ASSERT_EQ(values.size(), 100'000);
  for (int i = 0; i < 100'000; ++i) ASSERT_EQ(values[i], i % 7);
}

TEST(Npz, NamesTheArrayAndTheCause) {
  const NpzReader archive(kFromNumpy);
  EXPECT_FALSE(archive.has("absent"));
  const std::vector<std::pair<std::string, std::string>> cases{
      {"absent", "is missing"},     {"scalar", "-0.25, not a whole number"},
      {"wide", "1099511627776"},    {"text", "plain numbers"},
      {"complex", "plain numbers"}, {"hollow", "12000 bytes, but holds 0"},
      {"huge", "limit of 64 GiB"},  {"foreign", "not in NumPy's format"}};
  for (const auto& bad : cases) {
    EXPECT_THAT([&] { archive.read<int32_t>(bad.first); }, FailsWith("arrays.npz: array '" + bad.first, bad.second));
  }
}

TEST(Npz, WritesNumpysHeaderAndAFixedTime) {
  const ScratchFolder folder;
  write_npz(folder / "a.npz", {bytes_array({6})});
  const std::string bytes = contents_of(folder / "a.npz");
  const std::string npy = "\x93NUMPY\x01\x00\x76\x00{'descr': '|u1', 'fortran_order': False, 'shape': (6,), }"s;
  EXPECT_THAT(bytes, testing::HasSubstr(npy + std::string(127 - npy.size(), ' ') + "\nQQQQQQ"));
  EXPECT_EQ(bytes.substr(10, 4), "\x00\x60\x21\x28"s);
}

TEST(Npz, RefusesToWriteValuesThatDoNotFillTheShape) {
  const ScratchFolder folder;
  EXPECT_THAT([&] { write_npz(folder / "a.npz", {bytes_array({7})}); }, FailsWith("a.npz", "'a'", "(7,)"));
  EXPECT_TRUE(folder.listing().empty());
}

TEST(Npz, NoDamagedByteChangesTheValuesUnnoticed) {
  const ScratchFolder folder;
  write_npz(folder / "a.npz", {bytes_array({6})});
  const std::string whole = contents_of(folder / "a.npz");
  for (size_t at = 0; at < whole.size(); ++at) {
    EXPECT_THAT([&] { NpzReader(folder.write("cut.npz", whole.substr(0, at))).read<uint8_t>("a"); },
                FailsWith("cut.npz"));
    std::string damaged = whole;
    damaged[at] ^= 0x55;
    try {
      EXPECT_EQ(NpzReader(folder.write("bad.npz", damaged)).read<uint8_t>("a"), std::vector<uint8_t>(6, 'Q')) << at;
    } catch (const Error& error) {
      EXPECT_THAT(error.what(), testing::HasSubstr("bad.npz"));
    }
  }
}

}  // namespace
}  // namespace muslin
