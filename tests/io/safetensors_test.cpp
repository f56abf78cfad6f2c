#include "muslin/io/safetensors.hpp"

#include <cmath>

#include "support/files.hpp"

namespace muslin {
namespace {

using namespace std::string_literals;
using testing::ElementsAre;

const std::string kOneAndMinusTwo = "\x00\x00\x80\x3f\x00\x00\x00\xc0"s;

std::string file_of(const std::string& header, const std::string& data) {
  return static_cast<char>(header.size()) + std::string(7, '\0') + header + data;
}

std::string header_of(const std::string& type, const std::string& shape, const std::string& offsets) {
  return fmt::format(R"({{"w":{{"data_offsets":[{}],"dtype":"{}","shape":[{}]}}}})", offsets, type, shape);
}

TensorFile parse(const std::string& bytes) { return parse_safetensors(std::as_bytes(std::span(bytes)), "model"); }

TEST(Safetensors, ReadsBothFloatWidthsInAnyOrder) {
  const TensorFile file = parse(file_of(R"({"a":{"dtype":"F16","shape":[2,1],"data_offsets":[8,12]},)"
                                        R"("b":{"dtype":"F32","shape":[2],"data_offsets":[0,8]},)"
                                        R"("__metadata__":{"key":"value"}})",
                                        kOneAndMinusTwo + "\x00\x38\x00\xc2"s));
  EXPECT_THAT(file.tensors.at("a").shape, ElementsAre(2, 1));
  EXPECT_THAT(file.tensors.at("a").values, ElementsAre(0.5, -3));
  EXPECT_THAT(file.tensors.at("b").values, ElementsAre(1, -2));
  EXPECT_EQ(file.metadata.at("key"), "value");
}

TEST(Safetensors, WritesTheFormatsBytes) {
  const ScratchFolder folder;
  write_safetensors(folder / "m", {{{"w", {{2}, {1, -2}}}}, {}});
  EXPECT_EQ(contents_of(folder / "m"), file_of(header_of("F32", "2", "0,8") + "  ", kOneAndMinusTwo));
}

TEST(Safetensors, KeepsScalarsEmptyTensorsAndMetadata) {
  const ScratchFolder folder;
  write_safetensors(folder / "m", {{{"scalar", {{}, {7}}}, {"empty", {{0, 3}, {}}}}, {{"note", "a \"b\"\n"}}});
  const TensorFile file = read_safetensors(folder / "m");
  EXPECT_THAT(file.tensors.at("scalar").values, ElementsAre(7));
  EXPECT_THAT(file.tensors.at("empty").shape, ElementsAre(0, 3));
  EXPECT_EQ(file.metadata.at("note"), "a \"b\"\n");
}

TEST(Safetensors, NamesWhatIsWrong) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {header_of("I64", "1", "0,8"), "'w' is I64"},
      {header_of("F32", "3", "0,8"), "'w' has shape (3,)"},
      {header_of("F32", "4611686018427387906", "0,8"), "does not match"},
      {header_of("F32", "-2", "0,8"), "'w' needs"},
      {header_of("F32", "2", "0"), "'w' needs"},
      {header_of("F32", "1", "4,8"), "gap"},
      {header_of("F32", "1", "0,4"), "4 stray bytes"},
      {header_of("F32", "1000000000000", "0,4000000000000"), "truncated within tensor 'w'"},
      {R"({"w":3})", "'w' needs"},
      {R"({"__metadata__":{"a":1}})", "metadata"},
      {"{", "not a JSON object"}};
  for (const auto& bad : cases) {
    EXPECT_THAT([&] { parse(file_of(bad.first, kOneAndMinusTwo)); }, FailsWith("model: ", bad.second));
  }
  EXPECT_THAT([] { parse(file_of(header_of("F16", "1", "0,2"), "\x00\x7e"s)); }, FailsWith("'w' holds a NaN"));
}

TEST(Safetensors, RefusesEveryTruncation) {
  const std::string whole = file_of(header_of("F32", "2", "0,8"), kOneAndMinusTwo);
  for (size_t size = 0; size < whole.size(); ++size) EXPECT_THROW(parse(whole.substr(0, size)), Error) << size;
}

TEST(Safetensors, RefusesToWriteWhatItCouldNotRead) {
  const ScratchFolder folder;
  EXPECT_THAT([&] { write_safetensors(folder / "m", {{{"w", {{3}, {1}}}}, {}}); }, FailsWith("'w' has shape (3,)"));
  EXPECT_THAT([&] { write_safetensors(folder / "m", {{{"w", {{1}, {NAN}}}}, {}}); }, FailsWith("'w' holds a NaN"));
  EXPECT_TRUE(folder.listing().empty());
}

}  // namespace
}  // namespace muslin
