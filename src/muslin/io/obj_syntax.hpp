#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace muslin {

// An OBJ file's v, vt and f statements, one to a line, without comments.
struct ObjGeometry {
  std::string text;
  std::vector<int> face_lines;  // where each f stood in the file, counted from 1
};

// Throws at the first malformed statement. tinyobjloader reads any junk as zero, so it is given only what has passed.
ObjGeometry check_obj_syntax(std::string_view contents, const std::string& file_name);

}  // namespace muslin
