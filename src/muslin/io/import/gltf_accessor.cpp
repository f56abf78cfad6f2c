#include "muslin/io/import/gltf_accessor.hpp"

#include <cstring>

namespace muslin {
namespace {

template <class Stored>
double value_at(const unsigned char* bytes, bool normalised) {
  Stored value{};
  std::memcpy(&value, bytes, sizeof value);
  return normalised ? std::max(-1.0, value / static_cast<double>(std::numeric_limits<Stored>::max())) : value;
}

auto reader_for(int type) {
  switch (type) {
    case TINYGLTF_COMPONENT_TYPE_BYTE:
      return value_at<int8_t>;
    case TINYGLTF_COMPONENT_TYPE_UNSIGNED_BYTE:
      return value_at<uint8_t>;
    case TINYGLTF_COMPONENT_TYPE_SHORT:
      return value_at<int16_t>;
    case TINYGLTF_COMPONENT_TYPE_UNSIGNED_SHORT:
      return value_at<uint16_t>;
    case TINYGLTF_COMPONENT_TYPE_UNSIGNED_INT:
      return value_at<uint32_t>;
    case TINYGLTF_COMPONENT_TYPE_FLOAT:
      return value_at<float>;
    default:
      throw Error("has an accessor of the unknown component type {}", type);
  }
}

struct Layout {
  int view;
  size_t offset;
  int type;
  bool normalised;
};

Eigen::MatrixXd read_view(const tinygltf::Model& model, const Layout& layout, int components, size_t count) {
  const auto read = reader_for(layout.type);
  const tinygltf::BufferView& view = checked_item(model.bufferViews, layout.view, "buffer view");
  const std::vector<unsigned char>& bytes = checked_item(model.buffers, view.buffer, "buffer").data;
  const size_t size = tinygltf::GetComponentSizeInBytes(layout.type),
               stride = view.byteStride > 0 ? view.byteStride : size * components;
  if (count > 0 && (std::max({count, view.byteOffset, layout.offset}) > bytes.size() ||
                    view.byteOffset + layout.offset + (count - 1) * stride + size * components > bytes.size())) {
    throw Error("has an accessor that runs past the end of its buffer");
  }
  Eigen::MatrixXd values(components, count);
  for (int64_t i = 0; i < values.size(); ++i)
    values(i) = read(&bytes[view.byteOffset + layout.offset + i / components * stride + i % components * size],
                     layout.normalised);
  return values;
}

}  // namespace

void AccessorReader::spend(int components, size_t count) {
  require_at_most(static_cast<double>(count), 3 * kMostTriangles, "elements in an accessor");
  values_left_ -= components * static_cast<int64_t>(count);
  if (values_left_ < 0) throw Error("unpacks to more than the limit of {} GiB", kLargestHeldBytes >> 30);
}

Eigen::MatrixXd AccessorReader::zeros(int components, size_t count) {
  spend(components, count);
  return Eigen::MatrixXd::Zero(components, static_cast<int64_t>(count));
}

Eigen::MatrixXd AccessorReader::read(int index, int components) {
  const tinygltf::Accessor& accessor = checked_item(model_.accessors, index, "accessor");
  if (tinygltf::GetNumComponentsInType(accessor.type) != components)
    throw Error("has an accessor, {}, whose elements are not of {} numbers", index, components);
  Eigen::MatrixXd values;
  if (accessor.bufferView < 0) {
    require_at_most(static_cast<double>(accessor.count), kMostVertices, "zeros in an accessor");
    values = zeros(components, accessor.count);
  } else {
    spend(components, accessor.count);
    values = read_view(model_, {accessor.bufferView, accessor.byteOffset, accessor.componentType, accessor.normalized},
                       components, accessor.count);
  }
  if (const auto& sparse = accessor.sparse; sparse.isSparse) {
    const Eigen::MatrixXd places = read_view(model_,
                                             {sparse.indices.bufferView, static_cast<size_t>(sparse.indices.byteOffset),
                                              sparse.indices.componentType, false},
                                             1, sparse.count);
    const Eigen::MatrixXd changes = read_view(model_,
                                              {sparse.values.bufferView, static_cast<size_t>(sparse.values.byteOffset),
                                               accessor.componentType, accessor.normalized},
                                              components, sparse.count);
    for (int64_t i = 0; i < places.size(); ++i) {
      if (!(places(i) >= 0 && places(i) < static_cast<double>(values.cols())))
        throw Error("has a sparse accessor that points past its end");
      values.col(static_cast<int64_t>(places(i))) = changes.col(i);
    }
  }
  if (!values.allFinite()) throw Error("has an accessor, {}, that holds NaN or infinity", index);
  return values;
}

}  // namespace muslin
