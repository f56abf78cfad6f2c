#include <tiny_obj_loader.h>

#include <sstream>

#include "muslin/io/file.hpp"
#include "muslin/io/obj.hpp"
#include "muslin/io/obj_syntax.hpp"
#include "muslin/io/polygon.hpp"
#include "muslin/mesh/error.hpp"

namespace muslin {
namespace {

struct Corner {
  int written = 0;  // the vertex index as the file has it
  int vertex = 0;   // counted from 0, and not yet checked
  int uv = 0;       // likewise
};

struct Polygons {
  Points vertices;
  std::vector<Vec2> uvs;
  std::vector<std::vector<Corner>> faces;
};

// A negative index counts back from the last item read so far; 0 means none, and comes out as -1.
int from_zero(int index, size_t read_so_far) { return index < 0 ? static_cast<int>(read_so_far) + index : index - 1; }

// Through callbacks, since tinyobjloader's own meshes count a face's corners in one byte and mishandle concave quads.
Polygons parse(const std::string& checked_text) {
  tinyobj::callback_t callbacks;
  callbacks.vertex_cb = [](void* polygons, double x, double y, double z, double) {
    static_cast<Polygons*>(polygons)->vertices.emplace_back(x, y, z);
  };
  callbacks.texcoord_cb = [](void* polygons, double u, double v, double) {
    static_cast<Polygons*>(polygons)->uvs.emplace_back(u, v);
  };
  callbacks.index_cb = [](void* data, tinyobj::index_t* indices, int count) {
    auto& polygons = *static_cast<Polygons*>(data);
    auto& face = polygons.faces.emplace_back();
    for (const tinyobj::index_t& index : std::span(indices, count)) {
      face.push_back({index.vertex_index, from_zero(index.vertex_index, polygons.vertices.size()),
                      from_zero(index.texcoord_index, polygons.uvs.size())});
    }
  };
  Polygons polygons;
  std::istringstream stream(checked_text);
  tinyobj::LoadObjWithCallback(stream, callbacks, &polygons);
  return polygons;
}

// Empty if a corner has no UV, or a seam gives a vertex two.
std::vector<Vec2> uv_per_vertex(const Polygons& polygons) {
  std::vector<Vec2> uv(polygons.vertices.size(), Vec2::Zero());
  std::vector<bool> assigned(uv.size(), false);
  for (const auto& face : polygons.faces) {
    for (const Corner& corner : face) {
      if (corner.uv < 0 || corner.uv >= std::ssize(polygons.uvs)) return {};
      if (assigned[corner.vertex] && uv[corner.vertex] != polygons.uvs[corner.uv]) return {};
      uv[corner.vertex] = polygons.uvs[corner.uv];
      assigned[corner.vertex] = true;
    }
  }
  return uv;
}

}  // namespace

Mesh read_obj(const std::filesystem::path& path, UvMap* seamed_uv) {
  const ObjGeometry geometry = check_obj_syntax(read_file(path), path.string());
  Polygons polygons = parse(geometry.text);
  if (polygons.faces.empty()) throw Error("{}: has no faces; expected an OBJ mesh, with v and f lines", path.string());

  Mesh mesh;
  Triangles uv_triangles;
  std::vector<int> outline;
  for (size_t face = 0; face < polygons.faces.size(); ++face) {
    outline.clear();
    for (const Corner& corner : polygons.faces[face]) {
      if (corner.vertex < 0 || corner.vertex >= std::ssize(polygons.vertices)) {
        throw Error("{}:{}: the face refers to vertex {}, which does not exist; the file has {}", path.string(),
                    geometry.face_lines[face], corner.written, polygons.vertices.size());
      }
      outline.push_back(corner.vertex);
    }
    const auto uv_at = [&](int v) { return std::ranges::find(polygons.faces[face], v, &Corner::vertex)->uv; };
    for (const auto& [a, b, c] : triangulate_polygon(polygons.vertices, outline)) {
      mesh.triangles.push_back({a, b, c});
      uv_triangles.push_back({uv_at(a), uv_at(b), uv_at(c)});
    }
  }
  mesh.uv = uv_per_vertex(polygons);
  if (seamed_uv != nullptr && mesh.uv.empty() && !polygons.uvs.empty()) {
    // Corners that have no UV share one at zero.
    const auto none = static_cast<int>(polygons.uvs.size());
    for (Triangle& face : uv_triangles)
      std::ranges::replace_if(face, [&](int uv) { return uv < 0 || uv >= none; }, none);
    if (std::ranges::any_of(uv_triangles, [&](const Triangle& face) { return std::ranges::max(face) == none; }))
      polygons.uvs.emplace_back(0, 0);
    *seamed_uv = {std::move(polygons.uvs), std::move(uv_triangles)};
  }
  mesh.vertices = std::move(polygons.vertices);
  return mesh;
}

}  // namespace muslin
