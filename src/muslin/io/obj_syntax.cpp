#include "muslin/io/obj_syntax.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>
#include <span>

#include "muslin/io/polygon.hpp"
#include "muslin/mesh/error.hpp"

namespace muslin {
namespace {

using Words = std::vector<std::string_view>;

constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
constexpr size_t kLongestNumber = 300;  // characters; tinyobjloader overflows on more digits than a double's range

std::string_view take_line(std::string_view& text) {
  const std::string_view line(text.begin(), std::ranges::find_if(text, [](char c) { return c == '\n' || c == '\r'; }));
  text.remove_prefix(line.size());
  while (text.starts_with("\r\r\n")) text.remove_prefix(1);  // CRLF written in text mode on Windows
  text.remove_prefix(text.starts_with("\r\n") ? 2 : std::min<size_t>(text.size(), 1));
  return line;
}

void append_words(std::string_view line, Words& words) {
  if (line.starts_with(kByteOrderMark)) line.remove_prefix(kByteOrderMark.size());
  line = line.substr(0, line.find('#'));
  const auto is_blank = [](char c) { return c == ' ' || c == '\t'; };
  for (const auto* next = line.begin(); (next = std::find_if_not(next, line.end(), is_blank)) != line.end();) {
    next = words.emplace_back(next, std::find_if(next, line.end(), is_blank)).end();
  }
}

template <class T>
bool parse_whole(std::string_view word, T& value) {
  if (word.starts_with('+') && !word.starts_with("+-")) word.remove_prefix(1);
  const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), value);
  return error == std::errc() && end == word.data() + word.size() && word.size() <= kLongestNumber;
}

void check_numbers(std::span<const std::string_view> words, size_t fewest) {
  for (const std::string_view word : words) {
    double value = 0;
    if (word.contains(',')) {
      throw Error("'{:.40}' has a comma; write numbers with decimal points, and spaces between them", word);
    }
    if (!parse_whole(word, value)) throw Error("'{:.40}' is not a number", word);
    if (!std::isfinite(static_cast<float>(value))) throw Error("'{:.40}' is not a finite float32 number", word);
  }
  if (words.size() < fewest) throw Error("too few numbers: found {} of {}", words.size(), fewest);
}

// A corner is v, v/vt, v//vn or v/vt/vn.
void check_corner(std::string_view word) {
  std::string_view rest = word;
  for (int field = 0; field < 3; ++field) {
    const std::string_view number = rest.substr(0, rest.find('/'));
    int index = 0;
    if ((field == 0 || !number.empty()) && !parse_whole(number, index)) break;
    if (field == 0 && index == 0) throw Error("the face refers to vertex 0, but OBJ counts from 1");
    if (number.size() == rest.size()) return;
    rest.remove_prefix(number.size() + 1);
  }
  throw Error("'{:.40}' is not a face corner such as 7, 7/3, 7//5 or 7/3/5", word);
}

void check_statement(const Words& words) {
  const std::span arguments = std::span(words).subspan(1);
  if (words[0] != "f") return check_numbers(arguments, words[0] == "v" ? 3 : 1);
  std::ranges::for_each(arguments, check_corner);
  if (arguments.size() < 3 || arguments.size() > kMostPolygonCorners) {
    throw Error("a face needs from 3 to {} corners, and this has {}", kMostPolygonCorners, arguments.size());
  }
}

// Other statements are skipped, but skipping a garbled vertex, such as "v1 2 3", would shift every later index.
bool is_garbled_geometry(std::string_view keyword) {
  return std::string_view("vVfF").contains(keyword[0]) &&
         (keyword.size() == 1 || std::isalpha(static_cast<unsigned char>(keyword[1])) == 0);
}

}  // namespace

ObjGeometry check_obj_syntax(std::string_view contents, const std::string& file_name) {
  contents = contents.substr(0, contents.find_last_not_of("\r\n") + 1);
  if (contents.ends_with('\0')) contents.remove_suffix(1);  // ZBrush's last line
  if (contents.contains('\0')) {
    throw Error("{}: is binary or UTF-16, not OBJ text; export it as OBJ, in UTF-8", file_name);
  }
  ObjGeometry geometry;
  Words words;
  for (int line = 1; !contents.empty(); ++line) {
    words.clear();
    append_words(take_line(contents), words);
    if (words.empty()) continue;
    if (words[0] != "v" && words[0] != "vt" && words[0] != "f") {
      if (!is_garbled_geometry(words[0])) continue;
      throw Error("{}:{}: '{:.40}' is not an OBJ keyword; expected v or f, then a space", file_name, line, words[0]);
    }
    if (words[0] == "f") geometry.face_lines.push_back(line);
    for (; words.back().ends_with('\\'); ++line) {
      words.back().remove_suffix(1);
      if (words.back().empty()) words.pop_back();
      append_words(take_line(contents), words);
    }
    try {
      check_statement(words);
    } catch (const Error& error) {
      throw Error("{}:{}: {}", file_name, line, error.what());
    }
    for (const std::string_view word : words) geometry.text.append(word) += ' ';
    geometry.text.back() = '\n';
  }
  return geometry;
}

}  // namespace muslin
